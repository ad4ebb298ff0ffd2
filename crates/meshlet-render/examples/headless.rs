//! Saves a picture of a file: `headless SCENE.mlet PICTURE.png`.

use std::fs::File;

use meshlet_render::gpu::{Device, DeviceOptions, Instance};
use meshlet_render::{Offscreen, Scene, Settings};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, input, output] = &Vec::from_iter(std::env::args_os())[..] else {
        return Err("usage: headless SCENE.mlet PICTURE.png".into());
    };
    let device = Device::new(&Instance::new(None, None)?, DeviceOptions::default())?;
    let scene = Scene::load(&device, File::open(input)?)?;
    let settings = Settings { size: [320, 240], ..Settings::default() };
    let camera = scene.default_camera(settings.size);
    // This draws until anti-aliasing and shadows have settled.
    let rgba = Offscreen::new(&device, scene)?.picture(&camera, &settings)?;
    Ok(image::save_buffer(output, &rgba, settings.size[0], settings.size[1], image::ColorType::Rgba8)?)
}
