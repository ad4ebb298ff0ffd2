//! The ways in which each scene is drawn.

/// In the order in which meshview prefers them.
const PATHS: [&str; 3] = ["task", "mesh", "indirect"];

/// One way to draw.
pub struct Mode {
    /// Its name in the table.
    pub label: String,
    /// What meshview is given for it.
    pub flags: Vec<&'static str>,
    /// How many times the usual number of frames it draws.
    pub length: u32,
}

impl Mode {
    /// Whatever meshview chooses for the device.
    pub fn default_path() -> Self {
        Self::aliased("default", &[])
    }

    /// The default, with anti-aliasing left on.
    pub fn antialiased() -> Self {
        Self::new("default, anti-aliased", &["--no-shadows"])
    }

    /// What meshview does when it is given no flags.
    pub fn everything() -> Self {
        Self::new("shadows, anti-aliased", &[])
    }

    /// Orbits with a small streaming pool, for long enough that the slowest hundredth is many frames.
    pub fn flights() -> Vec<Self> {
        let flags = ["--budget", "256", "--orbit", "0.05"];
        let modes =
            [Self::aliased("256 MiB, orbiting", &flags), Self::new("256 MiB, orbiting, shadows, anti-aliased", &flags)];
        modes.map(|mode| Self { length: 15, ..mode }).into()
    }

    /// The default with shadows: every view drawn in every frame, and then cached.
    pub fn shadowed() -> Vec<Self> {
        vec![
            Self::new("shadows, redrawn", &["--no-shadow-cache", "--no-antialiasing"]),
            Self::new("shadows, cached", &["--no-antialiasing"]),
        ]
    }

    /// The other modes of a device on which meshview chose this path and rasterizer. It chooses the first that the
    /// device can run, so the device lacks those before.
    pub fn others(default_path: &str, default_raster: &str) -> Vec<Self> {
        let rasters: &[_] = if default_raster == "hardware" { &["hardware"] } else { &["hardware", "auto"] };
        let mut modes = Vec::new();
        for raster in rasters {
            for path in PATHS.into_iter().skip_while(|path| *path != default_path) {
                modes.push(Self::aliased(&format!("{path}, {raster}"), &["--path", path, "--raster", raster]));
            }
            modes.push(Self::aliased(&format!("fallback, {raster}"), &["--fallback", "--raster", raster]));
        }
        modes.push(Self::aliased("default, orbiting", &["--orbit", "0.05"]));
        modes
    }

    fn aliased(label: &str, flags: &[&'static str]) -> Self {
        Self::new(label, &[flags, &["--no-shadows", "--no-antialiasing"]].concat())
    }

    fn new(label: &str, flags: &[&'static str]) -> Self {
        Self { label: label.into(), flags: flags.into(), length: 1 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_is_asked_only_for_what_it_has() {
        let labels = |path, raster| Vec::from_iter(Mode::others(path, raster).into_iter().map(|mode| mode.label));
        assert_eq!(labels("indirect", "hardware"), ["indirect, hardware", "fallback, hardware", "default, orbiting"]);
        assert_eq!(labels("mesh", "auto").len(), 7);
        assert_eq!(labels("task", "auto").len(), 9);
    }
}
