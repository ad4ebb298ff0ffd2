//! The sizes that a scene's queues must be ready for.

/// Sums over instances. They wrap, so that taking away undoes adding whatever a file claims.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Load {
    pub instances: u32,
    /// The clusters of their roots.
    pub root_clusters: u64,
    /// The clusters of every level.
    pub clusters: u64,
    /// Their source triangles.
    pub triangles: u64,
    /// The layers of the tallest tree so far, the leaves included; zero if no level has more than one group.
    pub tree_layers: u32,
}

impl Load {
    pub(super) fn plus(self, other: &Self) -> Self {
        self.combine(other, u64::wrapping_add)
    }

    pub(super) fn minus(self, other: &Self) -> Self {
        self.combine(other, u64::wrapping_sub)
    }

    fn combine(self, other: &Self, combine: fn(u64, u64) -> u64) -> Self {
        Self {
            instances: combine(self.instances.into(), other.instances.into()) as u32,
            root_clusters: combine(self.root_clusters, other.root_clusters),
            clusters: combine(self.clusters, other.clusters),
            triangles: combine(self.triangles, other.triangles),
            tree_layers: self.tree_layers.max(other.tree_layers),
        }
    }

    /// With room to spare, so that adding an instance seldom calls for new queues.
    pub(super) fn rounded_up(self) -> Self {
        let round = |count: u64| count.min(1 << 40).next_power_of_two();
        Self {
            instances: self.instances.next_power_of_two(),
            root_clusters: round(self.root_clusters),
            clusters: round(self.clusters),
            triangles: 0,
            ..self
        }
    }
}
