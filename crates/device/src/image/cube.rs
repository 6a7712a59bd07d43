//! How the faces of a cube meet.
//!
//! A cube sample has two coordinates from 1 to 2 within a face. Its third is the face plus eight
//! times the cube's number in the array.

/// Each face's basis in the cube's space: its x axis, its y axis and its outward normal.
const FACES: [[[i32; 3]; 3]; 6] = [
    [[0, 0, -1], [0, -1, 0], [1, 0, 0]],
    [[0, 0, 1], [0, -1, 0], [-1, 0, 0]],
    [[1, 0, 0], [0, 0, 1], [0, 1, 0]],
    [[1, 0, 0], [0, 0, -1], [0, -1, 0]],
    [[1, 0, 0], [0, -1, 0], [0, 0, 1]],
    [[-1, 0, 0], [0, -1, 0], [0, 0, -1]],
];

/// The face and the cube that a sample's third coordinate names.
pub(super) fn face_and_cube(coordinate: f32) -> (usize, u32) {
    let index = coordinate.round_ties_even() as u32;
    ((index & 7).min(5) as usize, index >> 3)
}

/// Converts a point from the basis of face `from` to that of face `to`.
fn change_face(point: [f32; 3], from: usize, to: usize) -> [f32; 3] {
    let cosine = |a: [i32; 3], b: [i32; 3]| (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) as f32;
    FACES[to].map(|axis| (0..3).map(|i| point[i] * cosine(FACES[from][i], axis)).sum())
}

/// A sample's coordinates once its face is unfolded into the plane of another. gfx11 and gfx12 find
/// the derivatives of a quad that straddles an edge in this way (rocjitsu).
pub(super) fn unfold([s, t, face]: [f32; 3], onto: f32) -> [f32; 3] {
    let (from, to) = (face_and_cube(face).0, face_and_cube(onto).0);
    if from == to {
        return [s, t, onto];
    }
    // The opposite face gets the largest coordinates, and so the coarsest level.
    if from / 2 == to / 2 {
        return [f32::MAX, f32::MAX, onto];
    }
    let [x, y, out] = change_face([s - 1.5, t - 1.5, 0.5], from, to);
    let ([across_x, across_y, _], past_edge) = (change_face([0.0, 0.0, 1.0], from, to), 0.5 - out);
    [1.5 + x + across_x * past_edge, 1.5 + y + across_y * past_edge, onto]
}

/// The face and texel reached by stepping one texel over one edge of `face`.
pub(super) fn across_edge(face: usize, [x, y]: [i32; 2], size: i32) -> (usize, [i32; 2]) {
    // Count in half texels from the cube's centre. The step folds round the edge, so it ends on the
    // neighbouring face, half a texel below this face's plane.
    let [x, y] = [x, y].map(|at| (2 * at + 1 - size).clamp(-size, size) as f32);
    let point = [x, y, (size - 1) as f32];
    let neighbour =
        (0..6).find(|&to| change_face(point, face, to)[2] == size as f32).unwrap_or(face);
    let [x, y, _] = change_face(point, face, neighbour);
    (neighbour, [x, y].map(|at| (at as i32 + size - 1) / 2))
}
