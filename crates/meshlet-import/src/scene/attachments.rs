//! Cameras, lights and skins. A camera or light that makes no sense is skipped, since the model is still of use.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use glam::{Mat4, Vec3};
use meshlet_format::scene::{Camera, Light, LightKind, Projection, Skin};

use super::hierarchy::Hierarchy;
use super::nodes::Layout;
use crate::data::{Accessor, Selection};
use crate::document::Document;
use crate::error::{Result, Within, ensure};
use crate::schema::{self, Id};

pub fn cameras(document: &Document, hierarchy: &Hierarchy, layout: &Layout) -> Result<Vec<Camera>> {
    let root = &document.root;
    let carried = hierarchy.shown.iter().filter_map(|&node| Some((root.nodes[node.index()].camera?, node)));
    let mut carried: Vec<(Id, Id)> = carried.collect();
    carried.sort_by_key(|(camera, _)| camera.0);
    let mut cameras = Vec::new();
    for (id, node) in carried {
        let source = root.cameras.find(id).within(|| format!("node {node}"))?;
        let name = source.name.clone().unwrap_or_default();
        document.budget.spend::<u8>(name.len())?;
        match projection(source) {
            Some(projection) => cameras.push(Camera { name, node: layout.place(node), projection }),
            None => document.warnings.add(format!("skipped camera {id}, whose projection is invalid")),
        }
    }
    Ok(cameras)
}

fn projection(camera: &schema::Camera) -> Option<Projection> {
    if let Some(&schema::Perspective { yfov, znear }) = camera.perspective.as_ref() {
        let valid = yfov > 0.0 && yfov < PI && znear > 0.0 && znear.is_finite();
        return valid.then_some(Projection::Perspective { fov_y: yfov, near: znear });
    }
    let &schema::Orthographic { ymag, znear, zfar } = camera.orthographic.as_ref()?;
    let valid = ymag.is_normal() && znear < zfar && (zfar - znear).is_finite();
    valid.then_some(Projection::Orthographic { half_height: ymag.abs(), near: znear, far: zfar })
}

pub fn lights(document: &Document, hierarchy: &Hierarchy, layout: &Layout) -> Result<Vec<Light>> {
    let root = &document.root;
    let mut lights = Vec::new();
    for &node in &hierarchy.shown {
        let Some(schema::NodeLight { light: id }) = root.nodes[node.index()].extensions.punctual else { continue };
        let source = root.extensions.punctual.lights.find(id).within(|| format!("node {node}"))?;
        document.budget.spend::<u8>(source.name.as_ref().map_or(0, String::len))?;
        match light(source, layout.place(node)) {
            Some(light) => lights.push(light),
            None => document.warnings.add(format!("skipped light {id}, whose type or brightness is invalid")),
        }
    }
    Ok(lights)
}

fn light(source: &schema::Light, node: u32) -> Option<Light> {
    let kind = match source.kind.as_str() {
        "directional" => LightKind::Directional,
        "point" => LightKind::Point,
        "spot" => {
            let outer_angle = source.spot.outer_cone_angle.unwrap_or(FRAC_PI_4).clamp(0.0, FRAC_PI_2);
            LightKind::Spot { inner_angle: source.spot.inner_cone_angle.clamp(0.0, outer_angle), outer_angle }
        }
        _ => return None,
    };
    let color = source.color.map_or(Vec3::ONE, Vec3::from).max(Vec3::ZERO);
    let intensity = source.intensity.unwrap_or(1.0);
    (intensity >= 0.0 && (color * intensity).is_finite()).then(|| Light {
        name: source.name.clone().unwrap_or_default(),
        node,
        kind,
        color,
        intensity,
        range: source.range.filter(|&range| range > 0.0 && range.is_finite() && kind != LightKind::Directional),
    })
}

pub fn skins(document: &Document, layout: &Layout) -> Result<Vec<Skin>> {
    let read = |source: &schema::Skin| {
        let count = source.joints.len();
        let inverse_binds = match source.inverse_bind_matrices {
            None => vec![Mat4::IDENTITY; count],
            Some(id) => {
                let accessor = Accessor::open(document, id)?;
                ensure!(accessor.declared_count() >= count, "accessor {id} has fewer matrices than its {count} joints");
                accessor.read_finite(&Selection::Run(0..count))?.iter().map(Mat4::from_cols_array).collect()
            }
        };
        Ok(Skin { joints: source.joints.iter().map(|&joint| layout.place(joint)).collect(), inverse_binds })
    };
    layout
        .skins
        .keys()
        .iter()
        .map(|id| read(&document.root.skins[id.index()]).within(|| format!("skin {id}")))
        .collect()
}
