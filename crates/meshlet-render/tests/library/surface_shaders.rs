//! Users' functions between the materials and the lights.

use meshlet_render::glam::{DVec2, Vec2, Vec3, vec3};
use meshlet_render::material::{Material, Slot};
use meshlet_render::{Error, Settings, SurfaceShader};

use crate::hlsl::{STRIPES, compile, shader_of};
use crate::stage::{on_stage, unlit};
use crate::support::looks::{FILM_ALPHA, film, matte, one_sided, solid, texture, textured};
use crate::support::picture::Picture;
use crate::support::rig::Rig;
use crate::support::shapes::{quad, smooth};
use crate::support::views::{flat_front, plain};
use crate::support::world::{World, at, sized};

const SIDE: u32 = 12;

/// A function with this body.
fn shader(body: &str) -> SurfaceShader {
    shader_of(&format!("void shade(inout Surface it) {{ {body} }}"))
}

/// The square from -1 to 1 through a shader, which is gone again afterwards.
fn picture(rig: &mut Rig, shader: &SurfaceShader, settings: &Settings) -> Picture {
    let renderer = &mut rig.offscreen.renderer;
    renderer.set_surface_shader(Some(shader)).unwrap();
    let picture = rig.next_picture(&flat_front(1.0), settings);
    rig.offscreen.renderer.set_surface_shader(None).unwrap();
    picture
}

/// From the top left of the picture to its bottom right, as 0 to 1.
fn share(center: DVec2) -> Vec2 {
    center.as_vec2() / SIDE as f32
}

fn assert_stripes(rig: &mut Rig, shader: &SurfaceShader) {
    rig.place(&World::of(quad(), one_sided()), sized(1.0));
    for time in [0.0, 0.5] {
        picture(rig, shader, &Settings { time, ..unlit([SIDE; 2]) }).assert_shows(1.0, |center| {
            let is_stripe = (1.0 - 2.0 * share(center).y - time).rem_euclid(1.0) < 0.5;
            Some(if is_stripe { vec3(1.0, 0.25, 0.0) } else { Vec3::ONE })
        });
    }
    rig.assert_row(&[Vec3::ONE]);
}

#[test]
fn a_shader_from_spirv_changes_surfaces_until_it_is_taken_away() {
    on_stage(|rig| assert_stripes(rig, &shader_of(STRIPES)));
}

#[test]
fn every_field_of_the_prelude_holds_what_it_says() {
    let (normal, emissive) = (vec3(0.36, 0.48, 0.8), vec3(0.1, 0.2, 0.3));
    let mut mesh = smooth(quad(), |_| normal);
    mesh.uvs[1] = mesh.uvs[0].iter().map(|[u, v]| [v / 2.0, u / 2.0]).collect();
    let mut world = World::default();
    let occlusion = texture(Slot::Occlusion, world.image(solid([51; 4])));
    let material = Material { roughness: 0.4, metallic: 0.7, emissive, ..matte(vec3(0.9, 0.6, 0.3)) };
    world.add(mesh, textured(material, occlusion), sized(1.0));
    let shows = |column: u32, at: Vec2| match column % 8 {
        0 => vec3(at.x, 1.0 - at.y, 0.75),
        1 => normal,
        2 => vec3(0.9, 0.6, 0.3),
        3 => emissive,
        4 => vec3(0.4, 0.7, 0.2),
        5 => at.extend(0.25),
        6 => vec3(at.y / 2.0, at.x / 2.0, 0.125),
        _ => at.extend(1.0),
    };
    let shader = shader(
        "float3 fields[8] = {
            it.position / 2 + 0.5, it.normal, it.base_color, it.emissive,
            float3(it.roughness, it.metallic, it.occlusion), float3(it.uv0, it.instance / 8.0),
            float3(it.uv1, it.time), float3(it.pixel / 12, it.alpha) };
        it.base_color = fields[uint(it.pixel.x) % 8];",
    );
    on_stage(|rig| {
        (0..2).for_each(|_| _ = rig.place(&World::default(), sized(1.0)));
        assert_eq!(rig.place(&world, at(0.0, 0.0, 0.5)).index(), 2);
        let picture = picture(rig, &shader, &Settings { time: 0.125, ..unlit([SIDE; 2]) });
        picture.assert_shows(1.0, |center| Some(shows(center.x as u32, share(center))));
    });
}

#[test]
fn a_changed_surface_is_lit_like_a_material_with_those_values() {
    let shader = shader(
        "it.normal = float3(3, 0, 4); it.base_color = float3(0.8, 0.4, 0.2); it.emissive = float3(0, 0, 0.3);
        it.roughness = 0.35; it.metallic = 0.6;",
    );
    let material = Material { emissive: Vec3::Z * 0.3, roughness: 0.35, metallic: 0.6, ..matte(vec3(0.8, 0.4, 0.2)) };
    on_stage(|rig| {
        rig.place(&World::of(quad(), one_sided()), sized(1.0));
        let changed = picture(rig, &shader, &plain([SIDE; 2]));
        rig.load(&World::of(smooth(quad(), |_| vec3(0.6, 0.0, 0.8)), material));
        changed.assert_close(&rig.next_picture(&flat_front(1.0), &plain([SIDE; 2])), 2.0);
    });
}

#[test]
fn each_blended_layer_is_changed_by_itself() {
    // Before a wall, a layer of film at Z = 1 over the right half and one at Z = 2 over the top half.
    let mut world = World::of(quad(), one_sided());
    world.add(quad(), film(), at(1.0, 0.0, 1.0));
    world.add(quad(), film(), at(0.0, 1.0, 2.0));
    let shader =
        shader("it.base_color = float3(round(it.position.zzz) == float3(0, 1, 2)); it.alpha *= it.position.z;");
    on_stage(|rig| {
        rig.place(&world, sized(1.0));
        picture(rig, &shader, &unlit([SIDE; 2])).assert_shows(1.0, |center| {
            let [right, top] = [share(center).x > 0.5, share(center).y < 0.5].map(f32::from);
            Some(Vec3::X.lerp(Vec3::Y, right * FILM_ALPHA).lerp(Vec3::Z, top * 2.0 * FILM_ALPHA))
        });
    });
}

#[test]
fn spirv_that_is_not_a_surface_shader_is_refused() {
    let program = SurfaceShader::hlsl_program("stripes.hlsl", STRIPES);
    let good = compile(&program).unwrap();
    let mut renamed = good.clone();
    renamed[good.windows(4).position(|name| name == b"main").unwrap()] = b'p';
    let cases = [
        (STRIPES.into(), "not a SPIR-V"),
        (renamed, "entry point"),
        (compile(&program.replace("numthreads(64,", "numthreads(32,")).unwrap(), "workgroups"),
        (compile(&program.replace("binding(0, 0)", "binding(0, 1)")).unwrap(), "binding 0 of set 0"),
        ([&good[..20], &[0; 4]].concat(), "cut short"),
    ];
    for (bytes, words) in cases {
        let error = SurfaceShader::from_spirv(&bytes).unwrap_err();
        assert!(matches!(&error, Error::Shader(text) if text.contains(words)), "{words}: {error}");
    }
    // A cut between two functions is the only one that leaves a module looking whole.
    let taken = (0..good.len()).filter(|length| SurfaceShader::from_spirv(&good[..*length]).is_ok());
    assert!(taken.count() <= 2);
}

const MISTAKE: &str = "\u{feff}void shade(inout Surface it) {\n    it.roughness = 1;\n    it.metallic = nonsense;\n}";

#[test]
fn the_program_keeps_the_user_s_file_and_lines() {
    let program = SurfaceShader::hlsl_program("looks\\my \"best\".hlsl", MISTAKE);
    let error = compile(&program).unwrap_err();
    assert!(error.contains("looks/my _best_.hlsl:3:"), "{error}");
}

#[test]
fn hlsl_compiles_or_else_the_message_says_how_to_get_dxc() {
    match SurfaceShader::from_hlsl("stripes.hlsl", STRIPES) {
        Ok(_) => assert!(hassle_rs::Dxc::new(None).is_ok()),
        Err(error) => {
            assert!(["DXC", "Vulkan SDK", "SPIR-V"].iter().all(|it| error.to_string().contains(it)), "{error}")
        }
    }
}

#[test]
#[ignore = "needs DXC 1.8 or later on the library path"]
fn dxc_compiles_a_shader_and_names_the_line_of_a_mistake() {
    let shader = SurfaceShader::from_hlsl("stripes.hlsl", STRIPES).unwrap();
    on_stage(|rig| assert_stripes(rig, &shader));
    let error = SurfaceShader::from_hlsl("mistake.hlsl", MISTAKE).unwrap_err().to_string();
    assert!(error.contains("mistake.hlsl:3:") && error.contains("nonsense"), "{error}");
}
