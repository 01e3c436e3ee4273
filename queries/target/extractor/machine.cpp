// Target machines and empty functions to ask questions of.

#include "extractor.h"

#include "llvm/IR/Instructions.h"

namespace extractor {

std::unique_ptr<Machine> Machine::create(const Target &TheTarget, const Triple &TheTriple, StringRef CPU,
                                         StringRef Features, std::optional<Reloc::Model> Relocation) {
  // A half-built machine cannot be destroyed safely, so it is owned only once it is whole.
  auto *M = new Machine;
  bool Whole = survives([&] {
#if LLVM_VERSION_MAJOR >= 21
    const Triple &Name = TheTriple;
#else
    const std::string &Name = TheTriple.str();
#endif
    M->TM.reset(TheTarget.createTargetMachine(Name, CPU, Features, TargetOptions(), Relocation));
    M->Context.setDiagnosticHandlerCallBack([](auto, void *) {});
    M->TheModule = std::make_unique<Module>("probe", M->Context);
    M->TheModule->setTargetTriple(Name);
    M->TheModule->setDataLayout(M->TM->createDataLayout());
#if LLVM_VERSION_MAJOR >= 20
    M->ModuleInfo = std::make_unique<MachineModuleInfo>(M->TM.get());
#else
    M->ModuleInfo = std::make_unique<MachineModuleInfo>(static_cast<LLVMTargetMachine *>(M->TM.get()));
#endif
    M->Plain = &M->addFunction([](Function &) {});
  });
  return std::unique_ptr<Machine>(Whole ? M : nullptr);
}

MachineFunction &Machine::addFunction(function_ref<void(Function &)> Prepare) {
  auto *Type = FunctionType::get(Type::getVoidTy(Context), false);
  Function *F = Function::Create(Type, Function::ExternalLinkage, "probe", *TheModule);
  new UnreachableInst(Context, BasicBlock::Create(Context, "entry", F));
  Prepare(*F);
  return ModuleInfo->getOrCreateMachineFunction(*F);
}

void writeSet(json::OStream &Out, unsigned Count, function_ref<bool(unsigned)> Has) {
  Out.array([&] {
    for (unsigned Next = 0; Next < Count; ++Next) {
      unsigned First = Next;
      while (Next < Count && Has(Next))
        ++Next;
      if (Next > First)
        Out.value(json::Array{First, Next});
    }
  });
}

} // namespace extractor
