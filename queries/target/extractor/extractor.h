// The extractor asks a linked LLVM about its back ends and prints the answers as JSON, one object a line:
// first the release, then each back end. `src/pack/facts.rs` reads them.

#pragma once

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/JSON.h"
#include "llvm/Target/TargetMachine.h"

#if LLVM_VERSION_MAJOR < 19
#error "the extractor needs LLVM 19 or later"
#endif

namespace extractor {

using namespace llvm;

/// A way to write an architecture: in a triple, or after -march.
struct Spelling {
  std::string Name;
  Triple TheTriple;
};

struct Arch {
  const Target *TheTarget;
  Triple TheTriple;
  std::vector<Spelling> Spellings;
};

struct Backend {
  std::string Name;
  std::vector<Arch> Archs;
  json::Array Passes;
};

/// A target machine set up as llc would set it up, in which to make empty functions.
class Machine {
public:
  /// Null if LLVM refuses the combination.
  static std::unique_ptr<Machine> create(const Target &TheTarget, const Triple &TheTriple, StringRef CPU = "",
                                         StringRef Features = "",
                                         std::optional<Reloc::Model> Relocation = std::nullopt);

  MachineFunction &addFunction(function_ref<void(Function &)> Prepare);

  const TargetMachine &target() const { return *TM; }
  /// A function without attributes.
  MachineFunction &function() const { return *Plain; }
  const TargetSubtargetInfo &subtarget() const { return Plain->getSubtarget(); }
  const TargetRegisterInfo &registers() const { return *subtarget().getRegisterInfo(); }
  const TargetInstrInfo &instructions() const { return *subtarget().getInstrInfo(); }

private:
  LLVMContext Context;
  std::unique_ptr<TargetMachine> TM;
  std::unique_ptr<Module> TheModule;
  std::unique_ptr<MachineModuleInfo> ModuleInfo;
  MachineFunction *Plain = nullptr;
};

/// Runs Action and says whether it ended. LLVM answers many odd subtargets by aborting.
inline bool survives(function_ref<void()> Action) { return CrashRecoveryContext().RunSafely(Action); }

/// Writes the numbers below Count for which Has holds, as runs [first, past the last].
void writeSet(json::OStream &Out, unsigned Count, function_ref<bool(unsigned)> Has);

inline void writeSet(json::OStream &Out, StringRef Key, unsigned Count, function_ref<bool(unsigned)> Has) {
  Out.attributeBegin(Key);
  writeSet(Out, Count, Has);
  Out.attributeEnd();
}

inline json::Value classId(const TargetRegisterClass *Class) {
  return Class ? json::Value(Class->getID()) : json::Value(nullptr);
}

/// `regclasses()` gives pointers up to LLVM 22 and references after it.
inline std::vector<const TargetRegisterClass *> classesOf(const TargetRegisterInfo &Registers) {
  std::vector<const TargetRegisterClass *> Classes;
  for (unsigned ID = 0; ID < Registers.getNumRegClasses(); ++ID)
    Classes.push_back(Registers.getRegClass(ID));
  return Classes;
}

// A CPU's or a feature's texts became accessors during LLVM 23, so the version does not tell which there are.
template <typename T> auto nameOf(const T &Entry) -> decltype(StringRef(Entry.Key)) { return Entry.Key; }
template <typename T> auto nameOf(const T &Entry) -> decltype(StringRef(Entry.key())) { return Entry.key(); }
template <typename T> auto descriptionOf(const T &Entry) -> decltype(StringRef(Entry.Desc)) {
  return Entry.Desc;
}
template <typename T> auto descriptionOf(const T &Entry) -> decltype(StringRef(Entry.desc())) {
  return Entry.desc();
}

/// Whether the operand's class is a key: to the hardware mode's classes, or before LLVM 22 to pointer
/// classes.
inline bool hasClassKey(const MCOperandInfo &Operand) {
#if LLVM_VERSION_MAJOR >= 22
  return Operand.isLookupRegClassByHwMode();
#else
  return Operand.isLookupPtrRegClass();
#endif
}

void writeInstructions(json::OStream &Out, const Machine &M);
void writeRegisters(json::OStream &Out, const Machine &M);
void writeFunctionInfo(json::OStream &Out, const Machine &M);
void writeLimits(json::OStream &Out, const Backend &TheBackend);
void writeSubtargets(json::OStream &Out, const Backend &TheBackend, const Machine &M);

} // namespace extractor
