//! What a scene uses. Shaders are compiled, and passes run, for this alone.

/// Each coverage, one- and two-sided.
const CLASSES: usize = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Features {
    /// A bit for each raster class.
    pub classes: u32,
    pub textured: bool,
    pub coated: bool,
    pub deformation: bool,
    pub streaming: bool,
}

impl Features {
    pub fn has_class(&self, class: u32) -> bool {
        self.classes >> class & 1 != 0
    }

    pub fn has_coverage(&self, coverage: u32) -> bool {
        self.has_class(2 * coverage) || self.has_class(2 * coverage + 1)
    }
}

/// How many assets and materials use each feature.
#[derive(Default)]
pub(super) struct Census {
    classes: [i32; CLASSES],
    others: [i32; 4],
}

impl Census {
    /// Counts one user more or fewer, and returns the features of all users.
    pub fn count(&mut self, user: Features, change: i32) -> Features {
        let remains = |count: &mut i32, is_used: bool| {
            *count += change * i32::from(is_used);
            *count > 0
        };
        let bit = |(class, count)| u32::from(remains(count, user.has_class(class))) << class;
        let [textured, coated, deformation, streaming] = &mut self.others;
        Features {
            classes: (0..).zip(&mut self.classes).map(bit).sum(),
            textured: remains(textured, user.textured),
            coated: remains(coated, user.coated),
            deformation: remains(deformation, user.deformation),
            streaming: remains(streaming, user.streaming),
        }
    }
}
