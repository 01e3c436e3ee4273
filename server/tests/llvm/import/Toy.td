// A back end that LLVM does not have, as small as TableGen allows.

include "llvm/Target/Target.td"

let Namespace = "Toy" in
  foreach n = 0-3 in
    def R#n : Register<"r"#n>;
def Words : RegisterClass<"Toy", [i32], 32, (sequence "R%u", 0, 3)>;

def address : Operand<i32> { let MIOperandInfo = (ops Words:$base, i32imm:$displacement); }

class ToyInstruction<dag outputs, dag inputs> : Instruction {
  let Namespace = "Toy";
  let OutOperandList = outputs;
  let InOperandList = inputs;
}

multiclass Binary {
  def rr : ToyInstruction<(outs Words:$result), (ins Words:$left, Words:$right)>;
}
defm BLEND : Binary;

def FETCH : ToyInstruction<(outs Words:$loaded), (ins address:$from)>;

defm : RemapAllTargetPseudoPointerOperands<Words>;
def : ProcessorModel<"generic", NoSchedModel, []>;
def ToyInstrInfo : InstrInfo;
def Toy : Target { let InstructionSet = ToyInstrInfo; }
