//! Works out a scenario for a shader that has none.
