const WAVE_SIZES: [&str; 3] = ["wavefrontsize16", "wavefrontsize32", "wavefrontsize64"];

/// Asking for a wave size turns off the one that the CPU has by default.
pub(super) fn with_one_wave_size(mut switches: Vec<(&str, bool)>) -> Vec<(&str, bool)> {
    if switches.iter().any(|&(name, on)| on && WAVE_SIZES.contains(&name)) {
        switches.splice(..0, WAVE_SIZES.map(|name| (name, false)));
    }
    switches
}

/// From LLVM 23, `amdgpu9.0a` means `amdgcn` with `gfx90a`, and `amdgpu9.4` means it with `gfx9-4-generic`.
pub(super) fn split_subarch(triple: &str) -> Option<(String, String)> {
    let rest = triple.strip_prefix("amdgpu")?;
    let (version, system) = rest.split_at(rest.find('-').unwrap_or(rest.len()));
    let cpu = match version.split_once('.') {
        Some((major, minor)) if minor.len() > 1 => format!("gfx{major}{minor}"),
        _ if version.is_empty() => String::new(),
        _ => format!("gfx{}-generic", version.replace('.', "-")),
    };
    Some((format!("amdgcn{system}"), cpu))
}
