// What depends on the triple, the CPU or the features. LLVM computes this in C++, so it is found by probing:
// each triple, each CPU, and each feature switched on and off.

#include "extractor.h"

#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/RegisterBankInfo.h"
#include "llvm/CodeGen/TargetFrameLowering.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/TargetParser/AArch64TargetParser.h"

#include <map>
#include <random>
#include <set>

namespace extractor {
namespace {

/// A system that may change the data layout or the reserved registers, and the words by which a triple names
/// it. The first that fits a triple wins.
struct System {
  const char *Suffix;
  std::vector<StringRef> Words;
};

const System Systems[] = {
    {"unknown-linux-gnux32", {"gnux32", "muslx32"}},
    {"unknown-linux-gnu_ilp32", {"gnu_ilp32"}},
    {"unknown-linux-gnuabin32", {"gnuabin32", "muslabin32"}},
    {"apple-watchos", {"watchos"}},
    {"apple-darwin", {"darwin", "macos", "ios", "tvos", "xros", "driverkit", "macho"}},
    {"pc-windows-msvc", {"windows", "win32", "mingw", "cygwin", "uefi"}},
    {"unknown-linux-android", {"android"}},
    {"unknown-fuchsia", {"fuchsia"}},
    {"unknown-linux-ohos", {"ohos"}},
    {"unknown-nacl", {"nacl"}},
    {"ibm-aix", {"aix"}},
    {"ibm-zos", {"zos"}},
    {"amd-amdhsa", {"amdhsa"}},
    {"amd-amdpal", {"amdpal"}},
    {"unknown-linux-gnu", {"linux"}},
    {"none-none-eabi", {"eabi"}},
};

unsigned modeOf(const MCSubtargetInfo &Subtarget) {
  return Subtarget.getHwMode(MCSubtargetInfo::HwMode_RegInfo);
}

/// The registers reserved in a plain function, in one that needs every frame register, and in entry points.
std::vector<BitVector> reservedSets(Machine &M) {
  std::vector<MachineFunction *> Functions{&M.function()};
  // Until this size is known, some back ends keep a frame pointer in case.
  Functions.push_back(&M.addFunction([](Function &) {}));
  Functions.back()->getFrameInfo().setMaxCallFrameSize(0);
  MachineFunction &Framed = M.addFunction([](Function &F) {
    F.addFnAttr("frame-pointer", "all");
    F.addFnAttr("stackrealign");
    F.addFnAttr(Attribute::SpeculativeLoadHardening);
  });
  MachineFrameInfo &Frame = Framed.getFrameInfo();
  Frame.CreateStackObject(1 << 16, Align(256), false);
  Frame.CreateVariableSizedObject(Align(256), nullptr);
  Frame.setLocalFrameSize(1 << 16);
  Frame.setHasCalls(true);
  Framed.setHasInlineAsm(true);
  Functions.push_back(&Framed);
  if (M.target().getTargetTriple().isAMDGPU())
    for (CallingConv::ID Convention : {CallingConv::AMDGPU_KERNEL, CallingConv::AMDGPU_PS})
      Functions.push_back(&M.addFunction([&](Function &F) { F.setCallingConv(Convention); }));

  std::vector<BitVector> Sets;
  for (MachineFunction *F : Functions)
    survives([&] { Sets.push_back(M.registers().getReservedRegs(*F)); });
  return Sets;
}

const char *booleanName(TargetLowering::BooleanContent Content) {
  return Content == TargetLowering::ZeroOrOneBooleanContent           ? "ZeroOrOne"
         : Content == TargetLowering::ZeroOrNegativeOneBooleanContent ? "ZeroOrNegativeOne"
                                                                      : "Undefined";
}

/// AArch64 keeps aliases such as `cyclone` out of its table of CPUs.
std::vector<StringRef> cpusOf(const Machine &M) {
  std::set<StringRef> Names;
  for (const SubtargetSubTypeKV &CPU : M.subtarget().getAllProcessorDescriptions())
    Names.insert(nameOf(CPU));
  SmallVector<StringRef> WithAliases;
  if (M.target().getTargetTriple().isAArch64())
    AArch64::fillValidCPUArchList(WithAliases);
  Names.insert(WithAliases.begin(), WithAliases.end());
  return {Names.begin(), Names.end()};
}

class Prober {
public:
  Prober(json::OStream &Out, const Machine &First)
      : Out(Out), Features(First.subtarget().getAllProcessorFeatures()), CPUs(cpusOf(First)) {
    const TargetInstrInfo &Instructions = First.instructions();
    // Before LLVM 22 some standard opcodes ask for a pointer class even where the back end has none.
    unsigned FirstOpcode = LLVM_VERSION_MAJOR >= 22 ? 0 : TargetOpcode::GENERIC_OP_END + 1;
    for (unsigned Opcode = FirstOpcode; Opcode < Instructions.getNumOpcodes(); ++Opcode)
      for (const MCOperandInfo &Operand : Instructions.get(Opcode).operands())
        if (hasClassKey(Operand) && Operand.RegClass >= 0)
          ClassKeys.insert(Operand.RegClass);
  }

  void writeNames();
  void writeArch(const Backend &TheBackend, const Arch &A);
  void writeModes(const Backend &TheBackend);

private:
  using Enabled = std::vector<bool>;

  std::optional<Enabled> probe(const Arch &A, const Triple &TheTriple, StringRef CPU = "",
                               StringRef Switches = "",
                               std::optional<Reloc::Model> Relocation = std::nullopt);
  void writeProbe(json::OStream &Probe, Machine &M);
  void writeSwitches(const Arch &A);
  json::Object describeMode(const Machine &M) const;
  std::vector<unsigned> featuresDecidingMode(MCSubtargetInfo &Subtarget) const;

  json::OStream &Out;
  ArrayRef<SubtargetFeatureKV> Features;
  std::vector<StringRef> CPUs;
  std::set<unsigned> ClassKeys;
  std::map<unsigned, json::Object> Modes;
};

void Prober::writeNames() {
  Out.attribute("cpus", json::Array(CPUs));
  Out.attributeArray("features", [&] {
    for (const SubtargetFeatureKV &Feature : Features) {
      json::Array Implied;
      for (auto [Position, Other] : enumerate(Features))
        if (Feature.Implies.getAsBitset()[Other.Value])
          Implied.push_back(Position);
      Out.value(json::Object{{"name", nameOf(Feature)},
                             {"description", descriptionOf(Feature)},
                             {"implies", std::move(Implied)}});
    }
  });
  Out.attributeArray("systems", [&] {
    for (const System &Known : Systems)
      Out.value(json::Array(Known.Words));
  });
}

void Prober::writeArch(const Backend &TheBackend, const Arch &A) {
  Out.attribute("name", A.TheTriple.getArchName());
  Out.attributeArray("spellings", [&] {
    for (const Spelling &Known : A.Spellings)
      Out.object([&] {
        Out.attribute("name", Known.Name);
        Out.attributeArray("plain", [&] {
          probe(A, Known.TheTriple);
          probe(A, Known.TheTriple, "", "", Reloc::PIC_);
        });
        Out.attributeArray("systems", [&] {
          for (const System &Other : Systems)
            probe(A, Triple(Known.TheTriple.getArchName() + "-" + Other.Suffix));
        });
      });
  });
  // Byte order does not change what a CPU or a feature does, and probing is slow.
  Triple::ArchType Little = A.TheTriple.getLittleEndianArchVariant().getArch();
  auto Twin =
      find_if(TheBackend.Archs, [&](const Arch &Other) { return Other.TheTriple.getArch() == Little; });
  if (Twin != TheBackend.Archs.end() && &*Twin != &A)
    Out.attribute("twin", Twin - TheBackend.Archs.begin());
  else
    writeSwitches(A);
}

/// Probes each CPU. Then switches each feature twice: on the default CPU, and on the richest CPU that differs
/// from the default in this feature, or the richest of all.
void Prober::writeSwitches(const Arch &A) {
  std::vector<std::pair<unsigned, Enabled>> Richest;
  Out.attributeArray("cpus", [&] {
    for (auto [Position, CPU] : enumerate(CPUs))
      if (std::optional<Enabled> On = probe(A, A.TheTriple, CPU))
        Richest.emplace_back(Position, *On);
  });
  llvm::stable_sort(Richest, [](auto &First, auto &Second) {
    return count(First.second, true) > count(Second.second, true);
  });
  std::unique_ptr<Machine> Default = Machine::create(*A.TheTarget, A.TheTriple);
  Out.attributeArray("switches", [&] {
    auto Switch = [&](unsigned Feature, bool On, std::optional<unsigned> CPU) {
      Out.array([&] {
        Out.value(Feature);
        Out.value(On);
        Out.value(CPU);
        probe(A, A.TheTriple, CPU ? CPUs[*CPU] : "", (On ? "+" : "-") + nameOf(Features[Feature]).str());
      });
    };
    for (unsigned Feature = 0; Default && Feature < Features.size(); ++Feature) {
      bool Usual = Default->subtarget().hasFeature(Features[Feature].Value);
      Switch(Feature, !Usual, std::nullopt);
      auto Other = find_if(Richest, [&](auto &CPU) { return CPU.second[Feature] != Usual; });
      if (Other == Richest.end())
        Other = Richest.begin();
      if (Other != Richest.end())
        Switch(Feature, !Other->second[Feature], Other->first);
    }
  });
}

/// Writes one probe and returns its features, or writes null if LLVM has no such subtarget.
std::optional<Prober::Enabled> Prober::probe(const Arch &A, const Triple &TheTriple, StringRef CPU,
                                             StringRef Switches, std::optional<Reloc::Model> Relocation) {
  std::unique_ptr<Machine> M = Machine::create(*A.TheTarget, TheTriple, CPU, Switches, Relocation);
  std::string Text;
  raw_string_ostream Stream(Text);
  bool Whole = M && survives([&] {
                 json::OStream Probe(Stream);
                 Probe.object([&] { writeProbe(Probe, *M); });
               });
  Out.rawValue(Whole ? StringRef(Text) : "null");
  if (!Whole)
    return std::nullopt;
  Enabled On;
  for (const SubtargetFeatureKV &Feature : Features)
    On.push_back(M->subtarget().hasFeature(Feature.Value));
  return On;
}

void Prober::writeProbe(json::OStream &Probe, Machine &M) {
  const TargetSubtargetInfo &Subtarget = M.subtarget();
  const TargetRegisterInfo &Registers = M.registers();
  const TargetLowering &Lowering = *Subtarget.getTargetLowering();
  if (!Modes.count(modeOf(Subtarget)))
    Modes.emplace(modeOf(Subtarget), describeMode(M));
  Probe.attribute("mode", modeOf(Subtarget));
  Probe.attribute("data_layout", M.function().getDataLayout().getStringRepresentation());
  Probe.attribute("stack_alignment", Subtarget.getFrameLowering()->getStackAlign().value());
  Probe.attribute("sub_reg_liveness", Subtarget.enableSubRegLiveness());
  Probe.attribute("booleans",
                  json::Object{{"scalar", booleanName(Lowering.getBooleanContents(false, false))},
                               {"float", booleanName(Lowering.getBooleanContents(false, true))},
                               {"vector", booleanName(Lowering.getBooleanContents(true, false))}});
  writeSet(Probe, "features", Features.size(),
           [&](unsigned Feature) { return Subtarget.hasFeature(Features[Feature].Value); });
  writeSet(Probe, "dwarf_registers", Registers.getNumRegs(),
           [&](unsigned Register) { return Register && Registers.getDwarfRegNum(Register, true) >= 0; });

  BitVector Always(Registers.getNumRegs(), true), Maybe(Registers.getNumRegs());
  for (const BitVector &Reserved : reservedSets(M)) {
    Always &= Reserved;
    Maybe |= Reserved;
  }
  writeSet(Probe, "always_reserved", Always.size(), [&](unsigned Bit) { return Always[Bit] && Maybe[Bit]; });
  writeSet(Probe, "maybe_reserved", Maybe.size(), [&](unsigned Bit) { return bool(Maybe[Bit]); });

  Probe.attributeArray("callee_saved", [&] {
    for (const MCPhysReg *Saved = Registers.getCalleeSavedRegs(&M.function()); Saved && *Saved; ++Saved)
      Probe.value(*Saved);
  });
  Probe.attributeArray("superclasses", [&] {
    for (const TargetRegisterClass *Class : classesOf(Registers)) {
      // A few back ends give up on classes that the allocator never sees.
      const TargetRegisterClass *Largest = Class;
      if (Class->isAllocatable())
        Largest = Registers.getLargestLegalSuperClass(Class, M.function());
      Probe.value(classId(Largest));
    }
  });
  Probe.attributeArray("pointer_classes", [&] {
#if LLVM_VERSION_MAJOR < 22
    for (unsigned Kind = 0; !ClassKeys.empty() && Kind <= *ClassKeys.rbegin(); ++Kind) {
      const TargetRegisterClass *Found = nullptr;
      if (ClassKeys.count(Kind))
        Found = Registers.getPointerRegClass(M.function(), Kind);
      Probe.value(classId(Found));
    }
#endif
  });
}

json::Object Prober::describeMode(const Machine &M) const {
  const TargetRegisterInfo &Registers = M.registers();
  json::Array ClassSizes, ClassTypes, Offsets{nullptr}, Sizes{nullptr}, BankSizes, Classes;
  for (const TargetRegisterClass *Class : classesOf(Registers)) {
    ClassSizes.push_back(Registers.getRegSizeInBits(*Class).getKnownMinValue());
    json::Array Types;
    for (auto Type = Registers.legalclasstypes_begin(*Class); *Type != MVT::Other; ++Type)
      if (*Type != MVT::Untyped)
        Types.push_back(EVT(*Type).getEVTString());
    ClassTypes.push_back(std::move(Types));
  }
  // TableGen's -1 for "unknown" arrives in 16 or 32 bits, sometimes with an offset added.
  auto Known = [](unsigned Bits) { return Bits < 0xff00 ? json::Value(Bits) : json::Value(nullptr); };
  for (unsigned Index = 1; Index < Registers.getNumSubRegIndices(); ++Index) {
    Offsets.push_back(Known(Registers.getSubRegIdxOffset(Index)));
    Sizes.push_back(Known(Registers.getSubRegIdxSize(Index)));
  }
  if (const RegisterBankInfo *Banks = M.subtarget().getRegBankInfo())
    for (unsigned Bank = 0; Bank < Banks->getNumRegBanks(); ++Bank)
      BankSizes.push_back(Banks->getMaximumSize(Bank));
#if LLVM_VERSION_MAJOR >= 22
  for (unsigned Key = 0; !ClassKeys.empty() && Key <= *ClassKeys.rbegin(); ++Key) {
    int Class = M.instructions().getRegClassByHwModeTable(modeOf(M.subtarget()))[Key];
    Classes.push_back(Class < 0 ? json::Value(nullptr) : json::Value(Class));
  }
#endif
  return json::Object{{"class_sizes", std::move(ClassSizes)}, {"class_types", std::move(ClassTypes)},
                      {"index_offsets", std::move(Offsets)},  {"index_sizes", std::move(Sizes)},
                      {"bank_sizes", std::move(BankSizes)},   {"classes", std::move(Classes)}};
}

/// The features whose flipping changes the mode in some of many random subtargets.
std::vector<unsigned> Prober::featuresDecidingMode(MCSubtargetInfo &Subtarget) const {
  std::mt19937 Random;
  std::set<unsigned> Deciding;
  for (unsigned Round = 0; Round < 256; ++Round) {
    FeatureBitset Bits;
    for (const SubtargetFeatureKV &Feature : Features)
      if (Random() & 1)
        Bits.set(Feature.Value);
    Subtarget.setFeatureBits(Bits);
    unsigned Mode = modeOf(Subtarget);
    for (auto [Position, Feature] : enumerate(Features)) {
      Subtarget.setFeatureBits(FeatureBitset(Bits).flip(Feature.Value));
      if (modeOf(Subtarget) != Mode)
        Deciding.insert(Position);
    }
  }
  return {Deciding.begin(), Deciding.end()};
}

/// Writes the hardware mode of each combination of the features that decide it, then what each mode means.
void Prober::writeModes(const Backend &TheBackend) {
  const Arch &First = TheBackend.Archs.front();
  std::unique_ptr<Machine> Scratch = Machine::create(*First.TheTarget, First.TheTriple);
  // From LLVM 22 only the MC layer reads the mode from the feature bits; before, only code generation does.
#if LLVM_VERSION_MAJOR >= 22
  std::unique_ptr<MCSubtargetInfo> Owner(First.TheTarget->createMCSubtargetInfo(First.TheTriple, "", ""));
  MCSubtargetInfo &Subtarget = *Owner;
#else
  MCSubtargetInfo &Subtarget = const_cast<TargetSubtargetInfo &>(Scratch->subtarget());
#endif
  std::vector<unsigned> Deciding = featuresDecidingMode(Subtarget);
  Out.attribute("mode_features", json::Array(Deciding));
  Out.attributeArray("mode_by_features", [&] {
    for (unsigned Row = 0; Row < 1u << Deciding.size(); ++Row) {
      FeatureBitset Bits;
      std::vector<std::string> Switches;
      for (auto [Column, Feature] : enumerate(Deciding)) {
        bool On = Row >> Column & 1;
        if (On)
          Bits.set(Features[Feature].Value);
        Switches.push_back((On ? "+" : "-") + nameOf(Features[Feature]).str());
      }
      Subtarget.setFeatureBits(Bits);
      unsigned Mode = modeOf(Subtarget);
      Out.value(Mode);
      for (const Arch &A : TheBackend.Archs)
        if (!Modes.count(Mode))
          if (auto M = Machine::create(*A.TheTarget, A.TheTriple, "", join(Switches, ",")))
            Modes.emplace(modeOf(M->subtarget()), describeMode(*M));
    }
  });
  Out.attributeArray("modes", [&] {
    for (auto &[Number, Mode] : Modes)
      Out.value(json::Array{Number, std::move(Mode)});
  });
}

} // namespace

void writeSubtargets(json::OStream &Out, const Backend &TheBackend, const Machine &M) {
  Prober Probes(Out, M);
  Probes.writeNames();
  Out.attributeArray("archs", [&] {
    for (const Arch &A : TheBackend.Archs)
      Out.object([&] { Probes.writeArch(TheBackend, A); });
  });
  Probes.writeModes(TheBackend);
}

} // namespace extractor
