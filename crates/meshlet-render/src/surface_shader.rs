//! A user's function that changes surfaces before they are lit, as a compute pass of its own.

use std::io::Cursor;
use std::sync::Arc;

use hassle_rs::HassleError;
use meshlet_gpu::{
    Binding, Buffer, Commands, Descriptor, DescriptorSet, Device, Memory, Pipeline, PipelineLayout, SetLayout, ash,
};
use meshlet_shaders::layout::{Address, NONE, USER_GROUP, UserSurface};

use crate::{Error, Result};

/// The surfaces that one dispatch takes: a buffer range that every device can bind.
const BATCH: u64 = 1 << 20;

/// A compiled surface shader, for [`Renderer::set_surface_shader`](crate::Renderer::set_surface_shader).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SurfaceShader {
    spirv: Vec<u32>,
}

impl SurfaceShader {
    /// Compiles HLSL that defines `void shade(inout Surface surface)`, with the user's own DXC library.
    /// Errors name `file_name` and the line in `source`.
    pub fn from_hlsl(file_name: &str, source: &str) -> Result<Self> {
        let arguments = ["-spirv", "-fspv-target-env=vulkan1.1"];
        match hassle_rs::compile_hlsl(
            file_name,
            &Self::hlsl_program(file_name, source),
            "main",
            "cs_6_0",
            &arguments,
            &[],
        ) {
            Ok(spirv) => Self::from_spirv(&spirv),
            Err(HassleError::LoadLibraryError { filename, .. }) => Err(Error::Shader(format!(
                "compiling HLSL needs DXC 1.8 or later, and {} was not found. It comes with the Vulkan SDK, and from \
                 https://github.com/microsoft/DirectXShaderCompiler/releases; put its folder on the library path, or give SPIR-V",
                filename.display()
            ))),
            Err(error) => Err(Error::Shader(error.to_string())),
        }
    }

    /// The whole compute shader that [`Self::from_hlsl`] compiles, for compiling ahead of time.
    pub fn hlsl_program(file_name: &str, source: &str) -> String {
        let name = file_name.replace('\\', "/").replace(|it: char| it == '"' || it.is_control(), "_");
        let user =
            format!("#line 1 \"{name}\"\n{}\n#line 1 \"the call of shade\"", source.trim_start_matches('\u{feff}'));
        include_str!("surface.hlsl").replace("USER_GROUP", &USER_GROUP.to_string()).replace("USER_SOURCE", &user)
    }

    /// Takes a compute shader with the interface of [`Self::hlsl_program`]. Only that interface is checked: the driver
    /// trusts the rest to be valid.
    pub fn from_spirv(bytes: &[u8]) -> Result<Self> {
        let invalid = |reason: &dyn std::fmt::Display| Error::Shader(format!("not a SPIR-V surface shader: {reason}"));
        let spirv = ash::util::read_spv(&mut Cursor::new(bytes)).map_err(|error| invalid(&error))?;
        check_interface(&spirv).map_err(|reason| invalid(&reason))?;
        Ok(Self { spirv })
    }
}

/// Says how a module differs from what [`Surfaces::record_shader`] can run.
fn check_interface(spirv: &[u32]) -> std::result::Result<(), String> {
    const HEADER_WORDS: usize = 5;
    const OP_ENTRY_POINT: u32 = 15;
    const OP_EXECUTION_MODE: u32 = 16;
    const OP_FUNCTION_END: u32 = 56;
    const OP_DECORATE: u32 = 71;
    const COMPUTE: u32 = 5;
    const MAIN: u32 = u32::from_le_bytes(*b"main");
    const LOCAL_SIZE: u32 = 17;
    const BINDING: u32 = 33;
    const DESCRIPTOR_SET: u32 = 34;
    let cut_short = || "it is cut short".to_owned();
    let (mut rest, mut last, mut has_main) = (spirv.get(HEADER_WORDS..).unwrap_or_default(), 0, false);
    while let Some(first) = rest.first() {
        let instruction = rest.split_off(..(first >> 16) as usize).and_then(|words| words.get(1..));
        last = first & 0xffff;
        match (last, instruction.ok_or_else(cut_short)?) {
            (OP_ENTRY_POINT, [COMPUTE, _, MAIN, 0, ..]) => has_main = true,
            (OP_EXECUTION_MODE, [_, LOCAL_SIZE, size @ ..]) if size != [USER_GROUP, 1, 1] => {
                return Err(format!("its workgroups must be {USER_GROUP} by 1 by 1"));
            }
            (OP_DECORATE, [_, BINDING | DESCRIPTOR_SET, 1..=u32::MAX]) => {
                return Err("it may use no resource but the surfaces, at binding 0 of set 0".into());
            }
            _ => {}
        }
    }
    match (last, has_main) {
        (OP_FUNCTION_END, true) => Ok(()),
        (OP_FUNCTION_END, false) => Err("it has no compute entry point named main".into()),
        _ => Err(cut_short()),
    }
}

pub(crate) struct SurfacePipeline {
    pipeline: Pipeline,
    layout: PipelineLayout,
    set_layout: SetLayout,
}

impl SurfacePipeline {
    pub fn new(device: &Arc<Device>, shader: &SurfaceShader) -> Result<Self> {
        let set_layout = SetLayout::new(device, &[Binding::Storage])?;
        let layout = PipelineLayout::new(device, &[&set_layout], 4)?;
        Ok(Self { pipeline: Pipeline::compute(&layout, &shader.spirv, &[])?, layout, set_layout })
    }
}

/// A surface for every pixel and every blended fragment.
pub(crate) struct Surfaces {
    pub count: u64,
    buffer: Buffer,
    batches: Vec<(DescriptorSet, u32)>,
    shader: Arc<SurfacePipeline>,
}

impl Surfaces {
    pub fn new(device: &Arc<Device>, shader: &Arc<SurfacePipeline>, count: u64) -> Result<Self> {
        const SIZE: u64 = size_of::<UserSurface>() as u64;
        let buffer = Buffer::new(device, "the surface shader's input", count * SIZE, Memory::Device)?;
        let batch = |first: u64| {
            let length = BATCH.min(count - first);
            Ok((
                DescriptorSet::new(&shader.set_layout, &[Descriptor::Buffer(&buffer, first * SIZE, length * SIZE)])?,
                length as u32,
            ))
        };
        let batches = (0..count).step_by(BATCH as usize).map(batch).collect::<Result<_>>()?;
        Ok(Self { count, buffer, batches, shader: shader.clone() })
    }

    pub fn address(&self) -> Address {
        self.buffer.address().into()
    }

    /// Marks every surface as absent.
    pub fn record_reset(&self, commands: &mut Commands) {
        commands.fill(&self.buffer, NONE);
    }

    /// Runs the user's shader, which leaves other descriptor sets bound.
    pub fn record_shader(&self, commands: &mut Commands) {
        let shader = &self.shader;
        commands.bind(&shader.pipeline, &shader.layout, &[0; 4]);
        for (set, length) in &self.batches {
            commands.bind_sets(&shader.layout, &[set]);
            commands.dispatch([length.div_ceil(USER_GROUP), 1]);
        }
    }
}
