//! Instances that move with a parent. Their places in the world are worked out once a frame, however often they move.

use std::collections::BTreeSet;

use glam::DAffine3;

use super::InstanceId;
use super::handle::Key;
use super::objects::Objects;
use crate::{Error, Result};

/// An instance that has a parent or children.
struct Member {
    parent: Option<Key>,
    children: BTreeSet<Key>,
    /// The transform that was set.
    local: DAffine3,
    /// Whether it and all below it have yet to be placed in the world.
    has_moved: bool,
}

#[derive(Default)]
pub(super) struct Family {
    /// By the instances' indices.
    members: Vec<Option<Box<Member>>>,
    /// At least those that have moved.
    moved: Vec<Key>,
}

impl Family {
    #[inline]
    fn member(&self, key: Key) -> Option<&Member> {
        self.members.get(key.index())?.as_deref()
    }

    fn member_mut(&mut self, key: Key) -> &mut Member {
        self.members[key.index()].as_mut().expect("a parent or a child")
    }

    /// This one, its parent, and so on.
    fn lineage(&self, key: Option<Key>) -> impl Iterator<Item = Key> {
        std::iter::successors(key, |key| self.member(*key)?.parent)
    }

    pub fn has_any(&self, instances: &[InstanceId]) -> bool {
        !self.members.is_empty() && instances.iter().any(|instance| self.member(instance.0).is_some())
    }

    /// The transform that was set for an instance.
    pub fn local(&self, objects: &Objects, key: Key) -> Result<DAffine3> {
        let world = objects.world(key)?;
        Ok(self.member(key).map_or(world, |member| member.local))
    }

    /// Moves an instance within its parent's space, and all below it along.
    #[inline]
    pub fn set_local(&mut self, objects: &mut Objects, key: Key, transform: DAffine3) -> Result<()> {
        if self.member(key).is_none() {
            return objects.set_world(key, transform);
        }
        objects.check(key)?;
        let member = self.member_mut(key);
        member.local = transform;
        if !std::mem::replace(&mut member.has_moved, true) {
            self.moved.push(key);
        }
        Ok(())
    }

    /// The child keeps the transform that was set for it, which now counts from the new parent.
    pub fn set_parent(&mut self, objects: &mut Objects, child: Key, parent: Option<Key>) -> Result<()> {
        let local = self.local(objects, child)?;
        parent.map(|parent| objects.check(parent)).transpose()?;
        let has_children = self.member(child).is_some_and(|member| !member.children.is_empty());
        let is_loop = parent == Some(child) || (has_children && self.lineage(parent).any(|ancestor| ancestor == child));
        Error::check(!is_loop, "an instance cannot be its own ancestor")?;
        self.detach(objects, child)?;
        if let Some(parent) = parent {
            self.admit(objects, parent)?.children.insert(child);
            self.admit(objects, child)?.parent = Some(parent);
        }
        self.set_local(objects, child, local)
    }

    /// Its children stay where they are in the world.
    pub fn forget(&mut self, objects: &mut Objects, key: Key) -> Result<()> {
        let Some(member) = self.member(key) else { return Ok(()) };
        for child in member.children.clone() {
            self.place_moved(objects)?;
            self.member_mut(child).local = objects.world(child)?;
            self.detach(objects, child)?;
        }
        self.detach(objects, key)
    }

    /// Gives each that has moved, and all below it, its transform in the world.
    pub fn place_moved(&mut self, objects: &mut Objects) -> Result<()> {
        let mut waiting = Vec::new();
        while let Some(key) = self.moved.pop() {
            let has_moved = |key: &Key| self.member(*key).is_some_and(|member| member.has_moved);
            // Starting from the highest that has moved places each only once.
            let live = Some(key).filter(|key| objects.check(*key).is_ok() && has_moved(key));
            waiting.extend(self.lineage(live).filter(has_moved).last());
            while let Some(key) = waiting.pop() {
                let member = self.member_mut(key);
                let parent = member.parent.map(|parent| objects.world(parent)).transpose()?;
                objects.set_world(key, parent.map_or(member.local, |parent| parent * member.local))?;
                member.has_moved = false;
                waiting.extend(&member.children);
            }
        }
        Ok(())
    }

    fn admit(&mut self, objects: &Objects, key: Key) -> Result<&mut Member> {
        let local = objects.world(key)?;
        self.members.resize_with(self.members.len().max(key.index() + 1), || None);
        let new = || Box::new(Member { parent: None, children: BTreeSet::new(), local, has_moved: false });
        Ok(self.members[key.index()].get_or_insert_with(new))
    }

    /// Parts a child from its parent, if it has one. Either leaves the family if that was its only tie.
    fn detach(&mut self, objects: &mut Objects, child: Key) -> Result<()> {
        let Some(parent) = self.member(child).and_then(|member| member.parent) else { return Ok(()) };
        self.member_mut(child).parent = None;
        self.member_mut(parent).children.remove(&child);
        for key in [parent, child] {
            if let Some(member) = self.members[key.index()].take_if(|it| it.parent.is_none() && it.children.is_empty())
            {
                objects.set_world(key, member.local)?;
            }
        }
        Ok(())
    }
}
