//! Pipelines, each made when the rehearsal of a frame first needs it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use meshlet_gpu::{AttachmentFormats, Binding, Commands, Device, Pipeline, PipelineLayout, SetLayout, vk};
use meshlet_shaders::Shader;
use meshlet_shaders::layout::{CLUSTER_SIZE, ENVIRONMENT_TEXTURES, Step, Variant};

use rayon::prelude::*;

use crate::scene::texture_layout;
use crate::targets::ATTACHMENT_FORMATS;
use crate::{Path, Result};

/// Where the hardware's fragments go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Output {
    /// To the depth and id attachments.
    Attachments,
    /// To the visibility buffer, with 64-bit atomics.
    Atomics,
    /// To other buffers.
    Buffers,
}

/// The shaders of a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Program {
    Compute(Shader),
    Draw(Path, Output),
    /// The pass that writes a host's attachments.
    Host(AttachmentFormats),
}

impl From<Shader> for Program {
    fn from(shader: Shader) -> Self {
        Self::Compute(shader)
    }
}

pub(crate) struct Pipelines {
    pub frame_layout: SetLayout,
    pub layout: PipelineLayout,
    /// The lanes of a mesh workgroup.
    pub mesh_group_size: u32,
    made: HashMap<(Program, Variant), Pipeline>,
    missing: HashSet<(Program, Variant)>,
    _texture_layout: SetLayout,
}

impl Pipelines {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        use Binding::{SampledImage, StorageImage, Textures, Uniforms};
        let bindings = [Uniforms, SampledImage, SampledImage, StorageImage, Textures(ENVIRONMENT_TEXTURES)];
        let (frame_layout, textures) = (SetLayout::new(device, &bindings)?, texture_layout(device)?);
        let layout = PipelineLayout::new(device, &[&frame_layout, &textures], size_of::<Step>())?;
        let mesh_group_size =
            device.capabilities().preferred_mesh_group_size.next_power_of_two().clamp(32, CLUSTER_SIZE);
        Ok(Self {
            frame_layout,
            layout,
            mesh_group_size,
            made: HashMap::new(),
            missing: HashSet::new(),
            _texture_layout: textures,
        })
    }

    /// In a rehearsal this only notes the pipelines that are missing.
    pub fn bind(&mut self, commands: &mut Commands, program: Program, variant: Variant, step: Step) {
        match self.made.get(&(program, variant)) {
            Some(pipeline) => commands.bind(pipeline, &self.layout, bytemuck::bytes_of(&step)),
            None => {
                assert!(commands.is_rehearsal(), "a frame takes the same course as its rehearsal");
                self.missing.insert((program, variant));
            }
        }
    }

    /// Makes the missing pipelines on every core, since a driver takes a good part of a second for each.
    pub fn make_missing(&mut self) -> Result<()> {
        let missing: Vec<_> = self.missing.drain().collect();
        let one = |(program, variant)| Ok(((program, variant), make(&self.layout, program, variant)?));
        self.made.extend(missing.into_par_iter().with_max_len(1).map(one).collect::<Result<Vec<_>>>()?);
        Ok(())
    }
}

fn make(layout: &PipelineLayout, program: Program, variant: Variant) -> meshlet_gpu::Result<Pipeline> {
    type Stage = vk::ShaderStageFlags;
    let variant = [variant];
    let constants = bytemuck::cast_slice(&variant);
    let (path, output) = match program {
        Program::Compute(shader) => return Pipeline::compute(layout, &shader.spirv(), constants),
        Program::Host(formats) => {
            let shaders = [(Stage::VERTEX, &Shader::Screen.spirv()[..]), (Stage::FRAGMENT, &Shader::Host.spirv())];
            return Pipeline::graphics(layout, &shaders, constants, Some(formats));
        }
        Program::Draw(path, output) => (path, output),
    };
    let pick = |camera, shadows| if variant[0].shadow_round == 0 { camera } else { shadows };
    let mut stages = match path {
        Path::Task => vec![
            (Stage::TASK_EXT, Shader::Task),
            (Stage::MESH_EXT, pick(Shader::MeshAfterTask, Shader::ShadowMeshAfterTask)),
        ],
        Path::Mesh => vec![(Stage::MESH_EXT, pick(Shader::Mesh, Shader::ShadowMesh))],
        Path::Indirect => vec![(Stage::VERTEX, pick(Shader::Vertex, Shader::ShadowVertex))],
    };
    let fragment = match (path, output) {
        (Path::Indirect, Output::Attachments) => Shader::FragmentAttachment,
        (Path::Indirect, Output::Atomics) => Shader::FragmentAtomics,
        (Path::Indirect, Output::Buffers) => Shader::Fragment,
        (_, Output::Attachments) => Shader::MeshFragmentAttachment,
        (_, Output::Atomics) => Shader::MeshFragmentAtomics,
        (_, Output::Buffers) => Shader::MeshFragment,
    };
    stages.push((Stage::FRAGMENT, fragment));
    let code: Vec<_> = stages.iter().map(|(_, shader)| shader.spirv()).collect();
    let shaders: Vec<_> = stages.iter().zip(&code).map(|((stage, _), code)| (*stage, &code[..])).collect();
    Pipeline::graphics(layout, &shaders, constants, (output == Output::Attachments).then_some(ATTACHMENT_FORMATS))
}
