const WAVE_SIZES: [&str; 3] = ["wavefrontsize16", "wavefrontsize32", "wavefrontsize64"];

/// Asking for a wave size turns off the one that the CPU has by default.
pub(super) fn with_one_wave_size(mut switches: Vec<(&str, bool)>) -> Vec<(&str, bool)> {
    if switches.iter().any(|&(name, on)| on && WAVE_SIZES.contains(&name)) {
        switches.splice(..0, WAVE_SIZES.map(|name| (name, false)));
    }
    switches
}
