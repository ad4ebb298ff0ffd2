//! glslang does not validate its output, so spirv-val does.

use std::process::Command;

use meshlet_shaders::Shader;

#[test]
fn every_shader_is_valid_for_vulkan() {
    let folder = tempfile::tempdir().unwrap();
    for shader in Shader::ALL {
        let path = folder.path().join(format!("{shader:?}.spv"));
        std::fs::write(&path, bytemuck::cast_slice(&shader.spirv())).unwrap();
        let output =
            (Command::new("spirv-val").args(["--target-env", "vulkan1.3", "--scalar-block-layout"]).arg(&path))
                .output()
                .expect("spirv-val is on PATH under `cargo xtask test`");
        assert!(output.status.success(), "{shader:?}: {}", String::from_utf8_lossy(&output.stderr));
    }
}
