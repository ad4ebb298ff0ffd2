//! The demo's meshes, and what each is made of.

use meshlet_format::material::Material;
use meshlet_format::source::SourceMesh;

use super::{landscape, sculptures, theatre};

/// Its number is that of its mesh and of its material.
#[derive(Clone, Copy, Debug)]
pub enum Piece {
    Knot,
    Star,
    Ammonite,
    Cone,
    Vase,
    Flame,
    Mosaic,
    Terraces,
    Dais,
    Pedestal,
    Column,
    Arch,
    Terrain,
    Cypress,
}

impl Piece {
    /// In the order of their numbers.
    pub const ALL: [Self; 14] = {
        use Piece::*;
        [Knot, Star, Ammonite, Cone, Vase, Flame, Mosaic, Terraces, Dais, Pedestal, Column, Arch, Terrain, Cypress]
    };

    /// The colours are in the mesh.
    pub fn make(self) -> (SourceMesh, Material) {
        let metal = |roughness| Material { roughness, ..Material::default() };
        let plain = |roughness| Material { metallic: 0.0, ..metal(roughness) };
        let glazed = |base| Material { clearcoat: 1.0, clearcoat_roughness: 0.06, ..base };
        let matte = Material { specular: 0.0, ..plain(1.0) };
        match self {
            Self::Knot => (sculptures::knot(), metal(0.3)),
            Self::Star => (sculptures::star(), metal(0.22)),
            Self::Ammonite => (sculptures::ammonite(), plain(0.35)),
            Self::Cone => (sculptures::cone(), glazed(plain(0.5))),
            Self::Vase => (sculptures::vase(), glazed(plain(0.4))),
            Self::Flame => (sculptures::flame(), Material { transmission: 0.75, ior: 1.7, ..plain(0.08) }),
            Self::Mosaic => (theatre::mosaic(), plain(0.45)),
            Self::Terraces => (theatre::terraces(), plain(0.9)),
            Self::Dais => (theatre::dais(), plain(0.25)),
            Self::Pedestal => (theatre::pedestal(), plain(0.6)),
            Self::Column => (theatre::column(), plain(0.6)),
            Self::Arch => (theatre::arch(), plain(0.8)),
            Self::Terrain => (landscape::terrain(), matte),
            Self::Cypress => (landscape::cypress(), matte),
        }
    }
}
