//! All of a scene's arrays that the CPU fills.

use meshlet_shaders::layout::{Joint, Level, Material, Mesh, Node, Page, Part, SceneTables, TextureUse};

use super::table::Table;
use crate::Result;
use crate::upload::Uploads;

/// See [`SceneTables`].
pub(super) struct Tables {
    pub parts: Table<Part>,
    pub members: Table<u32>,
    pub homes: Table<u32>,
    pub meshes: Table<Mesh>,
    pub levels: Table<Level>,
    pub nodes: Table<Node>,
    pub missing_errors: Table<f32>,
    pub pages: Table<Page>,
    pub joints: Table<Joint>,
    pub weights: Table<f32>,
    pub materials: Table<Material>,
    pub texture_uses: Table<TextureUse>,
}

impl Tables {
    pub fn new() -> Self {
        Self {
            parts: Table::new("instances"),
            members: Table::new("instances"),
            homes: Table::new("instances"),
            meshes: Table::new("meshes"),
            levels: Table::new("levels of detail"),
            nodes: Table::new("cluster groups"),
            missing_errors: Table::new("cluster groups"),
            pages: Table::new("pages"),
            joints: Table::new("joints"),
            weights: Table::new("morph weights"),
            materials: Table::new("materials"),
            texture_uses: Table::new("textures"),
        }
    }

    /// Queues every edit, and writes down where each table will be.
    pub fn flush(&mut self, uploads: &mut Uploads, to: &mut SceneTables) -> Result<()> {
        to.parts = self.parts.flush(uploads)?;
        to.members = self.members.flush(uploads)?;
        to.homes = self.homes.flush(uploads)?;
        to.meshes = self.meshes.flush(uploads)?;
        to.levels = self.levels.flush(uploads)?;
        to.nodes = self.nodes.flush(uploads)?;
        to.missing_errors = self.missing_errors.flush(uploads)?;
        to.pages = self.pages.flush(uploads)?;
        to.joints = self.joints.flush(uploads)?;
        to.weights = self.weights.flush(uploads)?;
        to.materials = self.materials.flush(uploads)?;
        to.texture_uses = self.texture_uses.flush(uploads)?;
        Ok(())
    }
}
