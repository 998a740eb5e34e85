//! Drawing shapes from the atlas: culled, and in as few draw calls as fit.

use super::atlas::{self, DEPTH, REACH, Shape};
use macroquad::miniquad::{BlendFactor, BlendState, BlendValue, Equation};
use macroquad::prelude::*;

const VERTEX_SHADER: &str = "#version 100
attribute vec3 position;
attribute vec2 texcoord;
attribute vec4 color0;
attribute vec4 normal;
varying vec3 place;
varying vec4 colour;
varying vec4 ink;
uniform mat4 Model;
uniform mat4 Projection;
void main() {
    gl_Position = Projection * Model * vec4(position.xy, 0, 1);
    place = vec3(texcoord, position.z);
    colour = color0 / 255.0;
    ink = normal;
}";

/// `place.z` is pixels to a unit of stored distance; `ink` is rim, fill, glow and cover.
const FRAGMENT_SHADER: &str = "#version 100
precision highp float;
varying vec3 place;
varying vec4 colour;
varying vec4 ink;
uniform sampler2D Texture;
void main() {
    vec2 away = texture2D(Texture, place.xy).rg * 2.0 - 1.0;
    vec3 within = clamp(0.5 - vec3(away, away.x + ink.x) * place.z, 0.0, 1.0);
    float halo = min(1.0 - away.x, 1.0);
    float light = mix(halo * halo * halo * ink.z, max(mix(1.0, ink.y, within.z), within.y), within.x);
    gl_FragColor = vec4(colour.rgb * light + 0.45 * within.y, within.x * ink.w) * colour.a;
}";

/// How a shape is painted.
#[derive(Clone, Copy)]
pub(in crate::view) struct Ink {
    pub(in crate::view) colour: Color,
    /// The width of the outline, in radii.
    pub(in crate::view) rim: f32,
    /// How bright the inside is, from 0 to 1.
    pub(in crate::view) fill: f32,
    pub(in crate::view) glow: f32,
    /// 1 hides what is behind, and 0 adds light to it.
    pub(in crate::view) cover: f32,
}

impl Ink {
    pub(in crate::view) const fn flat(colour: Color) -> Self {
        Self { colour, rim: 0.0, fill: 1.0, glow: 0.0, cover: 1.0 }
    }

    pub(in crate::view) const fn light(colour: Color) -> Self {
        Self { glow: 0.6, cover: 0.0, ..Self::flat(colour) }
    }

    pub(in crate::view) const fn outline(colour: Color, rim: f32) -> Self {
        Self { colour, rim, fill: 0.22, glow: 0.45, cover: 1.0 }
    }

    pub(in crate::view) const fn ring(colour: Color, rim: f32) -> Self {
        Self { colour, rim, fill: 0.0, glow: 0.0, cover: 0.0 }
    }
}

/// Collects a frame's shapes. Places are in whatever units [`look_at`](Self::look_at) was given.
pub(in crate::view) struct Canvas {
    mesh: Mesh,
    material: Material,
    origin: Vec2,
    scale: f32,
    screen: Vec2,
    dpi: f32,
}

impl Canvas {
    /// The most shapes in one draw call.
    pub(in crate::view) const BATCH_QUADS: usize = 4096;

    pub(in crate::view) fn new() -> Self {
        let over = BlendState::new(
            Equation::Add,
            BlendFactor::One,
            BlendFactor::OneMinusValue(BlendValue::SourceAlpha),
        );
        let pipeline_params = PipelineParams { color_blend: Some(over), ..Default::default() };
        let source = ShaderSource::Glsl { vertex: VERTEX_SHADER, fragment: FRAGMENT_SHADER };
        let material =
            load_material(source, MaterialParams { pipeline_params, ..Default::default() });
        Self {
            mesh: Mesh { vertices: Vec::new(), indices: Vec::new(), texture: Some(atlas::build()) },
            material: material.expect("the graphics driver has OpenGL 2"),
            origin: Vec2::ZERO,
            scale: 1.0,
            screen: Vec2::ONE,
            dpi: 1.0,
        }
    }

    /// Puts `centre` in the middle of the window, with `scale` points to a unit.
    pub(in crate::view) fn look_at(&mut self, centre: Vec2, scale: f32) {
        (self.screen, self.dpi) = (vec2(screen_width(), screen_height()), screen_dpi_scale());
        (self.origin, self.scale) = (self.screen / 2.0 - centre * scale, scale);
    }

    /// The corners of what the window shows.
    pub(in crate::view) fn visible(&self) -> [Vec2; 2] {
        [Vec2::ZERO, self.screen].map(|corner| (corner - self.origin) / self.scale)
    }

    pub(in crate::view) fn shape(
        &mut self,
        shape: Shape,
        at: Vec2,
        radius: f32,
        radians: f32,
        ink: Ink,
    ) {
        self.stretched(shape, at, Vec2::splat(radius), radians, ink);
    }

    pub(in crate::view) fn stretched(
        &mut self,
        shape: Shape,
        at: Vec2,
        radii: Vec2,
        radians: f32,
        ink: Ink,
    ) {
        let (centre, radii) = (self.origin + at * self.scale, radii * self.scale);
        // Software renderers pay for every pixel, lit or not.
        let hull = if ink.glow > 0.0 {
            CORNERS.map(|corner| corner * (REACH - 0.05))
        } else {
            shape.hull()
        };
        let margin = radii.length() * REACH;
        if centre.cmpgt(Vec2::splat(-margin)).all() && centre.cmplt(self.screen + margin).all() {
            let (turn, (middle, unit)) = (Vec2::from_angle(radians), shape.place());
            let corners =
                hull.map(|corner| (centre + turn.rotate(corner * radii), middle + corner * unit));
            self.quad(corners, radii.min_element() * self.dpi * DEPTH, ink);
        }
    }

    pub(in crate::view) fn line(&mut self, from: Vec2, to: Vec2, width: f32, ink: Ink) {
        let (half_width, (middle, unit)) = (width * self.scale / 2.0, Shape::Square.place());
        // A pixel wider, for the smooth edge.
        let reach = (1.0 + 1.0 / half_width).min(REACH - 0.05);
        let side = (to - from).normalize_or_zero().perp() * half_width * reach;
        let corner = |corner: Vec2| {
            (
                self.origin + if corner.x < 0.0 { from } else { to } * self.scale + side * corner.y,
                middle + vec2(0.0, corner.y * reach * unit),
            )
        };
        self.quad(CORNERS.map(corner), half_width * self.dpi * DEPTH, Ink { glow: 0.0, ..ink });
    }

    /// A box on whole pixels, and at least one wide.
    pub(in crate::view) fn rectangle(&mut self, min: Vec2, max: Vec2, ink: Ink) {
        let [min, max] =
            [min, max].map(|corner| ((self.origin + corner * self.scale) * self.dpi).round());
        let [min, max] = [min, max.max(min + 1.0)]
            .map(|corner| (corner / self.dpi).clamp(Vec2::ZERO, self.screen));
        if min.cmplt(max).all() {
            self.quad(
                CORNERS.map(|corner| {
                    (Vec2::select(corner.cmplt(Vec2::ZERO), min, max), Shape::Square.place().0)
                }),
                8.0,
                ink,
            );
        }
    }

    /// A band of this width just inside a box.
    pub(in crate::view) fn border(&mut self, min: Vec2, max: Vec2, width: f32, ink: Ink) {
        self.rectangle(min, vec2(max.x, min.y + width), ink);
        self.rectangle(vec2(min.x, max.y - width), max, ink);
        self.rectangle(vec2(min.x, min.y + width), vec2(min.x + width, max.y - width), ink);
        self.rectangle(vec2(max.x - width, min.y + width), vec2(max.x, max.y - width), ink);
    }

    fn quad(&mut self, corners: [(Vec2, Vec2); 4], sharpness: f32, ink: Ink) {
        if self.mesh.vertices.len() == 4 * Self::BATCH_QUADS {
            self.flush();
        }
        let (first, color) = (self.mesh.vertices.len() as u16, ink.colour.into());
        let normal = vec4(ink.rim / DEPTH, ink.fill, ink.glow, ink.cover);
        self.mesh.vertices.extend(corners.map(|(at, uv)| Vertex {
            position: at.extend(sharpness),
            uv,
            color,
            normal,
        }));
        self.mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
    }

    pub(in crate::view) fn flush(&mut self) {
        gl_use_material(&self.material);
        draw_mesh(&self.mesh);
        gl_use_default_material();
        self.mesh.vertices.clear();
        self.mesh.indices.clear();
    }
}

const CORNERS: [Vec2; 4] = [vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(1.0, 1.0), vec2(-1.0, 1.0)];
