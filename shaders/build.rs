//! Compiles the GLSL to SPIR-V and writes the `Shader` enum that names the results.

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use glslang::include::{IncludeHandler, IncludeResult, IncludeType};
use glslang::{
    Compiler, CompilerOptions, Shader, ShaderInput, ShaderSource, ShaderStage, SpirvVersion, Target, VulkanVersion,
};

#[allow(dead_code, unused_imports)]
#[path = "src/layout/mod.rs"]
mod layout;

/// Each shader's name, file and defines. A define is used only where a module must not even name a feature;
/// every other choice is a specialization constant.
const SHADERS: &[(&str, &str, &[&str])] = &[
    ("Moves", "moves.comp", &[]),
    ("Refit", "refit.comp", &[]),
    ("Clear", "clear.comp", &[]),
    ("ClearShadows", "clear_shadows.comp", &[]),
    ("Cells", "cells.comp", &[]),
    ("Instances", "instances.comp", &[]),
    ("Nodes", "nodes.comp", &[]),
    ("Clusters", "clusters.comp", &[]),
    ("SmallTriangles", "small_triangles.comp", &["ATOMICS_64"]),
    ("LargeTriangles", "large_triangles.comp", &["ATOMICS_64"]),
    ("ListTriangles", "list_triangles.comp", &[]),
    ("Task", "cluster.task", &[]),
    ("MeshAfterTask", "cluster.mesh", &["AFTER_TASK"]),
    ("Mesh", "cluster.mesh", &[]),
    ("Vertex", "triangle.vert", &[]),
    ("ShadowMeshAfterTask", "cluster.mesh", &["AFTER_TASK", "SHADOW_VIEWPORT"]),
    ("ShadowMesh", "cluster.mesh", &["SHADOW_VIEWPORT"]),
    ("ShadowVertex", "triangle.vert", &["SHADOW_VIEWPORT"]),
    ("Fragment", "hardware.frag", &[]),
    ("FragmentAtomics", "hardware.frag", &["ATOMICS_64"]),
    ("FragmentAttachment", "hardware.frag", &["ATTACHMENT"]),
    ("MeshFragment", "hardware.frag", &["AFTER_MESH"]),
    ("MeshFragmentAtomics", "hardware.frag", &["AFTER_MESH", "ATOMICS_64"]),
    ("MeshFragmentAttachment", "hardware.frag", &["AFTER_MESH", "ATTACHMENT"]),
    ("Pyramid", "pyramid.comp", &[]),
    ("SortFragments", "sort_fragments.comp", &[]),
    ("VisibleRange", "visible_range.comp", &[]),
    ("BinLights", "bin_lights.comp", &[]),
    ("Shade", "shade.comp", &[]),
    ("Antialias", "antialias.comp", &[]),
    ("Spheres", "spheres.comp", &[]),
    ("Pick", "pick.comp", &[]),
    ("Screen", "screen.vert", &[]),
    ("Host", "host.frag", &[]),
    ("Distances", "distances.comp", &[]),
];

struct Includes;

impl IncludeHandler for Includes {
    fn include(&mut self, _: IncludeType, name: &str, _: &str, _: usize) -> Option<IncludeResult> {
        let text = match name {
            "layout.glsl" => layout::glsl(),
            _ => fs::read_to_string(format!("glsl/include/{name}")).ok()?,
        };
        let guard = name.replace('.', "_").to_uppercase();
        Some(IncludeResult {
            name: name.into(),
            data: format!("#ifndef {guard}\n#define {guard}\n#line 1\n{text}\n#endif\n"),
        })
    }
}

fn compile(file: &str, defines: &[&str]) -> Result<Vec<u32>, Box<dyn std::error::Error>> {
    let stage = match file.rsplit('.').next() {
        Some("task") => ShaderStage::Task,
        Some("mesh") => ShaderStage::Mesh,
        Some("vert") => ShaderStage::Vertex,
        Some("frag") => ShaderStage::Fragment,
        _ => ShaderStage::Compute,
    };
    let mut text = String::from("#version 460\n#extension GL_GOOGLE_include_directive : require\n");
    for define in defines {
        writeln!(text, "#define {define}")?;
    }
    writeln!(text, "#line 1\n{}", fs::read_to_string(format!("glsl/{file}"))?)?;
    let source = ShaderSource::from(text);
    let target = Target::Vulkan { version: VulkanVersion::Vulkan1_3, spirv_version: SpirvVersion::SPIRV1_6 };
    let options = CompilerOptions { target, ..Default::default() };
    let mut includes = Includes;
    let input = ShaderInput::new(&source, stage, &options, None::<&[(&str, Option<&str>)]>, Some(&mut includes))?;
    let compiler = Compiler::acquire().ok_or("glslang did not start")?;
    Ok(Shader::new(compiler, input).parse()?.compile()?)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=glsl");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut list = String::from("shaders! {\n");
    for (name, file, defines) in SHADERS {
        let words =
            compile(file, defines).unwrap_or_else(|error| panic!("{file}: {}", error.to_string().replace("\\n", "\n")));
        fs::write(out.join(format!("{name}.spv")), bytemuck::cast_slice(&words))?;
        writeln!(list, "    {name}: \"`{file}` {}\",", defines.join(" "))?;
    }
    Ok(fs::write(out.join("shaders.rs"), list + "}\n")?)
}
