//! The camera and the observer, and which of them moves.

use anyhow::Result;
use meshlet_render::{Bounds, Offscreen, Scene, Settings};

use super::navigation::{self, Motion};
use crate::args::Args;
use crate::viewpoint::Viewpoint;
use crate::{observer, pivot};

pub struct Cameras {
    pub main: Viewpoint,
    /// Which of the scene's cameras the main one is, until it is moved.
    pub number: Option<usize>,
    pub observer: Option<Viewpoint>,
    first: (Viewpoint, Option<usize>),
}

impl Cameras {
    /// Those that the command line asks for, with no observer yet. It may draw.
    pub fn new(args: &Args, offscreen: &mut Offscreen, settings: &Settings) -> Result<Self> {
        let scene = offscreen.renderer.scene();
        let mut main = Viewpoint::new(args, scene, args.view_size(settings.size))?;
        // `--orbit` takes the same course with a window as without.
        let is_own = args.eye.is_none() && !scene.cameras().is_empty() && args.orbit == 0.0;
        if is_own {
            main.target = pivot::find(offscreen, &main.camera, settings);
        }
        let number = is_own.then(|| args.camera.unwrap_or(0));
        Ok(Self { main, number, observer: None, first: (main, number) })
    }

    /// Changes to one of the scene's cameras. It draws.
    pub fn choose(&mut self, number: usize, args: &Args, offscreen: &mut Offscreen, settings: &Settings) -> Result<()> {
        let Self { main, number, .. } = Self::new(&through(number, args), offscreen, settings)?;
        (self.main, self.number) = (main, number);
        Ok(())
    }

    /// Moves with the scene's camera, which an animation or a new version of the file may have moved or removed.
    pub fn follow(&mut self, args: &Args, scene: &Scene, size: [u32; 2]) {
        match self.number.map(|number| Viewpoint::new(&through(number, args), scene, size)) {
            Some(Ok(Viewpoint { camera, .. })) if camera != self.main.camera => {
                self.main = Viewpoint { camera, target: camera.eye + camera.forward() * self.main.distance() };
            }
            Some(Err(_)) => self.number = None,
            _ => {}
        }
    }

    /// Places or removes the observer. It may draw. A place from the command line serves only the first time.
    pub fn fit_observer(&mut self, args: &mut Args, offscreen: &mut Offscreen, settings: &Settings) -> Result<()> {
        self.observer = observer::asked_for(args, offscreen, &self.main, settings)?;
        args.inspect = self.observer.is_some() && !args.split;
        (args.observer, args.observer_target) = (None, None);
        Ok(())
    }

    /// Moves the observer if there is one and it is meant, and otherwise the camera. `size` is that of its view.
    pub fn apply(
        &mut self,
        motion: Motion,
        means_observer: bool,
        scene: &Scene,
        selected: Option<Bounds>,
        size: [u32; 2],
    ) {
        let (viewpoint, home) = match self.observer.as_mut().filter(|_| means_observer) {
            Some(viewpoint) => (viewpoint, observer::beside(&self.main, scene, size)),
            None => {
                self.number = self.first.1.filter(|_| motion == Motion::Return);
                (&mut self.main, self.first.0)
            }
        };
        match motion {
            Motion::Turn(drag) => navigation::turn(viewpoint, drag),
            Motion::Look(drag) => navigation::look(viewpoint, drag),
            Motion::Pan(drag) => navigation::pan(viewpoint, drag),
            Motion::Zoom(notches) => navigation::zoom(viewpoint, notches, scene.bounds()),
            Motion::Fly(heights) => navigation::fly(viewpoint, heights),
            Motion::Frame => navigation::frame(viewpoint, scene, selected, size),
            Motion::Return => return *viewpoint = home,
        }
        viewpoint.unclip(scene.bounds());
    }
}

fn through(camera: usize, args: &Args) -> Args {
    Args { camera: Some(camera), eye: None, target: None, ..args.clone() }
}
