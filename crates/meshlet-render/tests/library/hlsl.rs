//! Compiling surface shaders, with glslang's HLSL front end in place of DXC.

use glslang::{
    Compiler, CompilerOptions, Shader, ShaderInput, ShaderMessage, ShaderSource, ShaderStage, SourceLanguage,
};
use meshlet_render::SurfaceShader;

pub const STRIPES: &str = include_str!("stripes.hlsl");

pub fn compile(program: &str) -> Result<Vec<u8>, String> {
    let messages =
        ShaderMessage::READ_HLSL | ShaderMessage::HLSL_OFFSETS | ShaderMessage::VULKAN_RULES | ShaderMessage::SPV_RULES;
    let options = CompilerOptions { source_language: SourceLanguage::HLSL, messages, ..CompilerOptions::default() };
    let (source, no_defines) = (ShaderSource::from(program), None::<&[(&str, Option<&str>)]>);
    let input = ShaderInput::new(&source, ShaderStage::Compute, &options, no_defines, None).unwrap();
    let mut shader = Shader::new(Compiler::acquire().unwrap(), input);
    shader.entry_point("main");
    let words = shader.parse().and_then(|shader| shader.compile()).map_err(|error| error.to_string())?;
    Ok(bytemuck::cast_slice(&words).to_vec())
}

pub fn shader_of(source: &str) -> SurfaceShader {
    let program = SurfaceShader::hlsl_program("stripes.hlsl", source);
    SurfaceShader::from_spirv(&compile(&program).unwrap()).unwrap()
}
