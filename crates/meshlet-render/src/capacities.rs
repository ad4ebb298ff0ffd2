//! How much room the queues have, and how that follows what frames ask for.

use meshlet_shaders::layout::MAX_LAYERS;

use crate::round::MAX_SLOTS;

/// The room in the queues whose length depends on the view. They grow when a frame finds them full.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capacities {
    /// Runs of tree nodes, for each layer.
    pub nodes: u32,
    /// Clusters of selected groups.
    pub clusters: u32,
    /// Triangles for the indirect path's draw, for each raster class.
    pub triangles: u32,
    /// Tiles of large triangles for the compute rasterizer.
    pub tiles: u32,
    /// Blended fragments, for each hundred pixels.
    pub fragments: u32,
}

impl Default for Capacities {
    fn default() -> Self {
        Self { nodes: 1 << 15, clusters: 1 << 19, triangles: 1 << 21, tiles: 1 << 17, fragments: 200 }
    }
}

impl Capacities {
    const MAX: Self =
        Self { nodes: 1 << 22, clusters: MAX_SLOTS, triangles: 1 << 27, tiles: 1 << 24, fragments: 100 * MAX_LAYERS };

    pub(crate) fn zip(self, other: Self, combine: impl Fn(u32, u32) -> u32) -> Self {
        Self {
            nodes: combine(self.nodes, other.nodes),
            clusters: combine(self.clusters, other.clusters),
            triangles: combine(self.triangles, other.triangles),
            tiles: combine(self.tiles, other.tiles),
            fragments: combine(self.fragments, other.fragments),
        }
    }

    /// Room for a demand and for half as much again, as far as the limits allow. Growing before a queue is full
    /// keeps a moving camera from ever filling it.
    pub(crate) fn grown_for(self, demand: Self) -> Self {
        let grown = |room: u32, demand: u32| {
            if demand > room - room / 8 { demand.saturating_add(demand / 2).max(room) } else { room }
        };
        self.zip(demand, grown).within_limits()
    }

    /// Gives up the room that a demand leaves far from full, down to the default.
    pub(crate) fn shrunk_for(self, demand: Self) -> Self {
        self.zip(Self::default().grown_for(demand), |room, enough| if room / 4 > enough { enough } else { room })
    }

    pub(crate) fn within_limits(self) -> Self {
        self.zip(Self::MAX, |room, most| room.clamp(1, most))
    }
}
