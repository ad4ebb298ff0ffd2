//! From the flags to the renderer's settings.

use meshlet_render::{Path, Raster, Settings, Show};

use super::{Args, RasterName, ViewName};

impl Args {
    /// All but the observer.
    pub fn settings(&self) -> Settings {
        let defaults = Settings::default();
        Settings {
            size: self.size.unwrap_or(defaults.size),
            path: self.path.map(Path::from),
            raster: match self.raster {
                RasterName::Auto => Raster::Auto,
                RasterName::Hardware => Raster::Hardware,
            },
            software_edge: self.raster_threshold,
            lod_error: self.lod_error,
            culling: !self.no_cull,
            frustum: !self.no_frustum,
            cones: !self.no_cones,
            occlusion: !self.no_occlusion,
            shadows: !self.no_shadows,
            shadow_cache: !self.no_shadow_cache,
            antialiasing: !self.no_antialiasing,
            show: match self.view {
                ViewName::Shaded => Show::Shaded,
                ViewName::BaseColor => Show::BaseColor,
                ViewName::Normal => Show::Normal,
                ViewName::Clusters => Show::Clusters,
                ViewName::Triangles => Show::Triangles,
                ViewName::Lod => Show::Lod,
                ViewName::Spheres => Show::Spheres,
                ViewName::Overdraw => Show::Overdraw,
                ViewName::Rasterizer => Show::Rasterizer,
                ViewName::Pyramid => Show::Pyramid,
                ViewName::Cascades => Show::Cascades,
            },
            pyramid_level: self.pyramid_level,
            split: self.split,
            sun: self.sun.map(|sun| sun.as_vec3()),
            exposure: self.exposure,
            time: self.time.unwrap_or_default(),
            ..defaults
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::{Parser, ValueEnum};

    use super::*;
    use crate::args::name;

    #[test]
    fn each_switch_changes_its_own_setting_alone() {
        let usual = Settings::default();
        for (flag, expected) in [
            ("--no-cull", Settings { culling: false, ..usual }),
            ("--no-frustum", Settings { frustum: false, ..usual }),
            ("--no-cones", Settings { cones: false, ..usual }),
            ("--no-occlusion", Settings { occlusion: false, ..usual }),
            ("--no-shadow-cache", Settings { shadow_cache: false, ..usual }),
            ("--raster=hardware", Settings { raster: Raster::Hardware, ..usual }),
            ("--pyramid-level=7", Settings { pyramid_level: 7, ..usual }),
        ] {
            assert_eq!(Args::parse_from(["meshview", flag]).settings(), expected, "{flag}");
        }
    }

    #[test]
    fn the_size_without_a_window_is_full_hd() {
        assert_eq!(Args::parse_from(["meshview"]).settings().size, [1920, 1080]);
    }

    #[test]
    fn each_view_is_the_renderers_of_the_same_name() {
        for &view in ViewName::value_variants() {
            let show = Args::parse_from(["meshview", "--view", &name(view)]).settings().show;
            assert_eq!(format!("{show:?}"), format!("{view:?}"));
        }
    }
}
