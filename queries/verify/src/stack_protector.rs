//! The stack protector is the first object of its frame.

use mir_machine::Function;
use mir_syntax::yaml::Node;
use mir_target::Family;

use crate::verdict::Verdict;

pub(crate) fn check(function: &Function) -> Verdict {
    let root = function.root();
    let Some(field) = root.get("frameInfo").and_then(|info| info.get("stackProtector")) else {
        return Ok(());
    };
    let number = field.as_str().strip_prefix("%stack.").and_then(|rest| rest.split('.').next()?.parse().ok());
    let integer = |object: Node, key| object.get(key).and_then(Node::as_int).unwrap_or(0);
    let Some(guard) = root.list("stack").find(|&object| Some(integer(object, "id")) == number) else {
        return Ok(());
    };
    let is_laid_out = root.get("frameInfo").is_some_and(|info| integer(info, "stackSize") != 0);
    let is_plain = |object: Node| {
        ["type", "stack-id"]
            .into_iter()
            .all(|key| object.get(key).is_none_or(|value| value.as_str() == "default"))
    };
    if !is_laid_out || !is_plain(guard) {
        return Ok(());
    }
    let grows_up = match function.subtarget.family() {
        Family::Amdgpu | Family::R600 | Family::Nvptx => true,
        Family::Other => return Ok(()),
        _ => false,
    };
    for object in
        root.list("stack").filter(|&object| is_plain(object) && Some(integer(object, "id")) != number)
    {
        let (low, high, side) = if grows_up { (guard, object, "below") } else { (object, guard, "above") };
        let is_guarded =
            integer(low, "offset").saturating_add(integer(low, "size")) <= integer(high, "offset");
        ensure!(
            is_guarded,
            CALL_FRAME,
            object.span(),
            "this object overlaps the stack protector or lies {side} it"
        );
    }
    Ok(())
}
