//! Surface shaders as SPIR-V, made with glslang's HLSL front end so that the tests need no DXC.

use std::path::Path;

use glslang::{Compiler, CompilerOptions, Shader, ShaderInput, ShaderMessage, ShaderStage, SourceLanguage};
use meshlet_render::SurfaceShader;

/// Writes one that sets the base colour to an expression.
pub fn write(path: &Path, color: &str) {
    let source = format!("void shade(inout Surface it) {{ it.base_color = {color}; }}");
    let source = SurfaceShader::hlsl_program("test.hlsl", &source).into();
    let messages =
        ShaderMessage::READ_HLSL | ShaderMessage::HLSL_OFFSETS | ShaderMessage::VULKAN_RULES | ShaderMessage::SPV_RULES;
    let options = CompilerOptions { source_language: SourceLanguage::HLSL, messages, ..Default::default() };
    let input = ShaderInput::new(&source, ShaderStage::Compute, &options, None::<&[(&str, Option<&str>)]>, None);
    let mut shader = Shader::new(Compiler::acquire().unwrap(), input.unwrap());
    shader.entry_point("main");
    std::fs::write(path, bytemuck::cast_slice(&shader.parse().unwrap().compile().unwrap())).unwrap();
}
