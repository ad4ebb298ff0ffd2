//! The loaded scene as it is seen: its cameras, its time and its selection.

use anyhow::Result;
use meshlet_render::{Pick, Scene};

use super::cameras::Cameras;
use crate::args::Args;
use crate::scene::Contents;

pub struct Stage {
    pub contents: Contents,
    pub cameras: Cameras,
    pub selected: Option<Pick>,
    pub is_paused: bool,
}

impl Stage {
    /// Whether anything depends on the time.
    pub fn has_time(&self, args: &Args) -> bool {
        args.shader.is_some() || self.contents.seconds(args.animation) > 0.0
    }

    pub fn is_playing(&self, args: &Args) -> bool {
        !self.is_paused && self.has_time(args)
    }

    /// Moves on by a frame that took these seconds. An animation loops.
    pub fn advance(&mut self, args: &mut Args, scene: &mut Scene, seconds: f32, size: [u32; 2]) -> Result<()> {
        if self.is_playing(args) {
            let (time, length) = (args.time.unwrap_or_default() + seconds, self.contents.seconds(args.animation));
            args.time = Some(if length > 0.0 { time.rem_euclid(length) } else { time });
        }
        self.contents.pose(scene, args)?;
        scene.update()?;
        self.cameras.main.orbit(args.orbit);
        self.cameras.follow(args, scene, size);
        Ok(())
    }
}
