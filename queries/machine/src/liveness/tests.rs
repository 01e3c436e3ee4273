use crate::{Context, Function, Instruction, LiveRange, Target};

const LOOP: &str = "name: f
body: |
  bb.0:
    undef %0.sub0:vreg_64 = V_MOV_B32_e32 1, implicit $exec
    %0.sub1 = V_MOV_B32_e32 2, implicit $exec
    $vcc = S_MOV_B64 0
  bb.1:
    S_NOP 0, implicit %0.sub1, implicit $vcc_hi
    %0.sub1 = V_MOV_B32_e32 3, implicit $exec
    $vcc_hi = S_MOV_B32 1
    S_CBRANCH_EXECZ %bb.1, implicit $exec
  bb.2:
    DBG_VALUE %0.sub1, $noreg
    S_ENDPGM 0, implicit %0.sub0, implicit undef $vcc
";

fn function() -> Function {
    Function::new(LOOP.into(), &Context::new(Target::new("amdgcn", "gfx900", "")))
}

fn range_of<'f>(definition: Instruction<'f>) -> LiveRange<'f> {
    LiveRange::new(definition.function, definition.operand(0).unwrap().register().unwrap())
}

#[test]
fn readers_are_found_through_loops_and_by_lane() {
    let function = function();
    let definitions = function.operands().filter(|operand| operand.is_def());
    let readers: Vec<_> = definitions.map(|definition| format!("{:?}", definition.readers())).collect();
    let (low, high, vcc) = ("[implicit %0.sub0]", "[implicit %0.sub1]", "[implicit $vcc_hi]");
    assert_eq!(readers, [low, high, vcc, high, vcc]);
}

#[test]
fn lanes_are_live_from_a_write_to_a_read() {
    let function = function();
    let live = |definition: usize| {
        let range = range_of(function.instruction(definition.into()));
        function.instructions().map(|instruction| range.after(instruction).0).collect::<Vec<_>>()
    };
    assert_eq!(live(0), [0x3, 0xf, 0xf, 0x3, 0xf, 0xf, 0xf, 0x3, 0]);
    assert_eq!(
        live(2).iter().map(|&units| units != 0).collect::<Vec<_>>()[1..8],
        [false, true, false, false, true, true, false]
    );
}

#[test]
fn a_writer_is_found_on_the_way_round_a_loop() {
    let function = function();
    let at = |position: usize| function.instruction(position.into());
    let vcc = range_of(at(2));
    assert_eq!(vcc.writer_between(at(2), at(3)), Some(at(5)));
    assert_eq!(vcc.writer_between(at(3), at(5)), None);
    assert_eq!(vcc.writer_between(at(5), at(8)), None);
}
