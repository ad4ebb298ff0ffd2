//! Instances that move with a parent.

use std::collections::{BTreeSet, HashMap};

use glam::DAffine3;

use super::handle::Key;
use super::objects::Objects;
use crate::{Error, Result};

/// Only instances that have a parent or children are known here.
#[derive(Default)]
pub(super) struct Family {
    /// Each child's parent, and its transform in that parent's space.
    parents: HashMap<Key, (Key, DAffine3)>,
    /// Pairs of a parent and a child.
    children: BTreeSet<(Key, Key)>,
}

impl Family {
    pub fn is_empty(&self) -> bool {
        self.children.is_empty()
    }

    /// The transform that was set for an instance.
    pub fn local(&self, objects: &Objects, key: Key) -> Result<DAffine3> {
        let world = objects.world(key)?;
        Ok(self.parents.get(&key).map_or(world, |(_, local)| *local))
    }

    /// Moves an instance within its parent's space, and all below it along.
    pub fn set_local(&mut self, objects: &mut Objects, key: Key, transform: DAffine3) -> Result<()> {
        objects.set_world(key, transform)?;
        if self.is_empty() {
            return Ok(());
        }
        self.parents.entry(key).and_modify(|(_, local)| *local = transform);
        let mut waiting = vec![key];
        while let Some(key) = waiting.pop() {
            if let Some((parent, local)) = self.parents.get(&key) {
                objects.set_world(key, objects.world(*parent)? * *local)?;
            }
            waiting.extend(self.children_of(key));
        }
        Ok(())
    }

    /// The child keeps the transform that was set for it, which now counts from the new parent.
    pub fn set_parent(&mut self, objects: &mut Objects, child: Key, parent: Option<Key>) -> Result<()> {
        let local = self.local(objects, child)?;
        parent.map(|parent| objects.get(parent)).transpose()?;
        let mut ancestors = std::iter::successors(parent, |key| self.parents.get(key).map(|(parent, _)| *parent));
        Error::check(ancestors.all(|ancestor| ancestor != child), "an instance cannot be its own ancestor")?;
        self.detach(child);
        if let Some(parent) = parent {
            self.parents.insert(child, (parent, local));
            self.children.insert((parent, child));
        }
        self.set_local(objects, child, local)
    }

    /// Its children stay where they are in the world.
    pub fn forget(&mut self, key: Key) {
        let children: Vec<_> = self.children_of(key).collect();
        children.into_iter().chain([key]).for_each(|key| self.detach(key));
    }

    fn detach(&mut self, child: Key) {
        if let Some((parent, _)) = self.parents.remove(&child) {
            self.children.remove(&(parent, child));
        }
    }

    fn children_of(&self, key: Key) -> impl Iterator<Item = Key> {
        self.children
            .range((key, Key::default())..)
            .take_while(move |(parent, _)| *parent == key)
            .map(|(_, child)| *child)
    }
}
