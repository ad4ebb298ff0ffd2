//! What a material does with an image, which decides how it is filtered and compressed.

use meshlet_format::material::{Alpha, Filter, Material, Sampler, Slot};

/// What texels mean. An image with two meanings becomes two images.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Meaning {
    /// Independent linear channels.
    Data,
    /// Unit vectors.
    Normals,
    /// sRGB colour, and an alpha that has no bearing on it.
    Color,
    /// sRGB colour that shows as much as alpha says.
    Blended,
    /// sRGB colour that shows where alpha is at least the threshold, which is never zero.
    Masked { threshold: u8 },
}

impl Meaning {
    pub fn is_srgb(self) -> bool {
        !matches!(self, Self::Data | Self::Normals)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub meaning: Meaning,
    /// Which of R, G, B and A are read.
    pub channels: [bool; 4],
    /// Whether single texels are shown as sharp squares.
    pub pixelated: bool,
}

impl Usage {
    pub fn new(slot: Slot, material: &Material, sampler: &Sampler) -> Self {
        let (meaning, channels) = match slot {
            Slot::BaseColor => match material.alpha {
                Alpha::Opaque => (Meaning::Color, "rgb"),
                Alpha::Blend => (Meaning::Blended, "rgba"),
                Alpha::Mask { cutoff } => (masked(cutoff / material.base_color.w), "rgba"),
            },
            Slot::SpecularColor if material.specular_glossiness => (Meaning::Color, "rgba"),
            Slot::Emissive | Slot::SpecularColor => (Meaning::Color, "rgb"),
            Slot::Normal | Slot::ClearcoatNormal => (Meaning::Normals, "rgb"),
            Slot::MetallicRoughness => (Meaning::Data, "gb"),
            Slot::Occlusion | Slot::Clearcoat | Slot::Transmission => (Meaning::Data, "r"),
            Slot::ClearcoatRoughness => (Meaning::Data, "g"),
            Slot::Specular => (Meaning::Data, "a"),
        };
        let channels = ['r', 'g', 'b', 'a'].map(|channel| channels.contains(channel));
        Self { meaning, channels, pixelated: sampler.magnify == Filter::Nearest }
    }

    /// Widens this usage to serve another of the same meaning too.
    pub fn merge(&mut self, other: Self) {
        self.channels = std::array::from_fn(|channel| self.channels[channel] || other.channels[channel]);
        self.pixelated |= other.pixelated;
    }
}

/// A cutoff that every texel passes, or that none does, makes no mask.
fn masked(cutoff: f32) -> Meaning {
    if cutoff > 0.0 && cutoff <= 1.0 {
        Meaning::Masked { threshold: (cutoff * 255.0).ceil() as u8 }
    } else {
        Meaning::Color
    }
}
