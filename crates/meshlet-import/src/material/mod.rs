//! The materials that a scene uses, and what they need from meshes and images.

mod factors;
mod textures;

use glam::Vec2;
use meshlet_format::material::{Material, Slot, TextureUse};
use meshlet_format::source::SourceMesh;
use meshlet_format::texture::ImageInfo;

use crate::Options;
use crate::document::Document;
use crate::error::{Result, Within};
use crate::kept::Kept;
use crate::mesh::{MeshUse, surfaces};
use crate::schema::Id;
use crate::texture::Requests;

/// What a material needs from a primitive.
#[derive(Default)]
pub struct Needs {
    /// The file's sets of texture coordinates that become sets 0 and 1.
    pub uv_sets: Vec<Id>,
    /// The texture that tangents follow.
    pub normal_map: Option<TextureUse>,
}

/// The converted materials. Their textures index [`Requests`] until [`Materials::set_images`].
pub struct Materials {
    /// `None` is glTF's default material.
    kept: Kept<Option<Id>>,
    materials: Vec<Material>,
    needs: Vec<Needs>,
    /// The width and height of each image that was read.
    image_sizes: Vec<Vec2>,
}

impl Materials {
    /// Converts the materials of `meshes`, in the file's order, with the default material last.
    pub fn read<'a>(document: &'a Document, meshes: &[MeshUse], options: &Options) -> Result<(Self, Requests<'a>)> {
        let root = &document.root;
        let primitives = meshes.iter().flat_map(|mesh| surfaces(&root.meshes[mesh.id.index()]));
        let mut used: Vec<_> = primitives.map(|(_, primitive)| primitive.material).collect();
        used.sort_unstable_by_key(|id| id.map_or(u64::MAX, |id| id.0.into()));
        used.dedup();

        let mut all = Self { kept: Kept::default(), materials: Vec::new(), needs: Vec::new(), image_sizes: Vec::new() };
        let mut requests = Requests::default();
        for id in used {
            let (mut material, mut needs) = (Material::default(), Needs::default());
            if let Some(id) = id {
                let source = root.materials.find(id)?;
                material = factors::convert(source).within(|| format!("material {id}"))?;
                needs.uv_sets = textures::attach(document, source, &mut material, &mut requests)
                    .within(|| format!("material {id}"))?;
                needs.normal_map = material.textures.iter().copied().find(is_normal_map);
            }
            material.double_sided |= options.double_sided;
            all.kept.keep(id);
            all.materials.push(material);
            all.needs.push(needs);
        }
        Ok((all, requests))
    }

    /// The number and needs of a primitive's material.
    pub fn needs(&self, id: Option<Id>) -> (u32, &Needs) {
        let number = self.kept.number(id);
        (number, &self.needs[number as usize])
    }

    pub fn all(&self) -> &[Material] {
        &self.materials
    }

    pub fn into_all(self) -> Vec<Material> {
        self.materials
    }

    /// Takes the image for each request, and drops the textures whose image is missing.
    pub fn set_images<'a>(&mut self, images: impl IntoIterator<Item = Option<&'a ImageInfo>>) {
        let mut add = |info: &ImageInfo| {
            self.image_sizes.push(Vec2::new(info.width as f32, info.height as f32));
            self.image_sizes.len() as u32 - 1
        };
        let numbers: Vec<_> = images.into_iter().map(|image| image.map(&mut add)).collect();
        for material in &mut self.materials {
            let renumber =
                |&texture: &TextureUse| Some(TextureUse { image: numbers[texture.image as usize]?, ..texture });
            let has_emissive_map = |material: &Material| material.textures.iter().any(|t| t.slot == Slot::Emissive);
            let had_emissive_map = has_emissive_map(material);
            material.textures = material.textures.iter().filter_map(renumber).collect();
            // An emissive map is mostly black. Without it the factor, often white, would light the whole surface.
            if had_emissive_map && !has_emissive_map(material) {
                material.emissive = glam::Vec3::ZERO;
            }
        }
    }

    /// Sets how finely a mesh's texture coordinates matter, and drops the attributes that no texture needs.
    pub fn fit(&self, mesh: &mut SourceMesh) {
        let textures = mesh.parts.iter().flat_map(|part| &self.materials[part.material as usize].textures);
        for texture in textures.clone() {
            let size = self.image_sizes[texture.image as usize];
            let axes = [texture.transform.matrix2.x_axis, texture.transform.matrix2.y_axis];
            let texels = &mut mesh.uv_texels[texture.uv_set as usize];
            *texels = axes.iter().fold(*texels, |most, &axis| most.max((axis * size).length())).min(f32::MAX);
        }
        for (set, uvs) in (0..).zip(&mut mesh.uvs) {
            if !textures.clone().any(|texture| texture.uv_set == set) {
                *uvs = Vec::new();
            }
        }
        if !textures.clone().any(is_normal_map) {
            mesh.tangents = Vec::new();
            mesh.targets.iter_mut().for_each(|target| target.tangents = Vec::new());
        }
    }
}

fn is_normal_map(texture: &TextureUse) -> bool {
    matches!(texture.slot, Slot::Normal | Slot::ClearcoatNormal)
}
