// Finds the back ends and their architectures. This is the one file to compile: LLVM's headers take most of
// the time, so the other parts are included here.

#include "extractor.h"

#include "function_info.cpp"
#include "instructions.cpp"
#include "limits.cpp"
#include "machine.cpp"
#include "registers.cpp"
#include "subtargets.cpp"

#include "llvm/IR/Intrinsics.h"
#include "llvm/InitializePasses.h"
#include "llvm/Pass.h"
#include "llvm/PassInfo.h"
#include "llvm/PassRegistry.h"
#include "llvm/Support/ModRef.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/ARMTargetParser.h"

#include <map>
#include <set>

namespace extractor {
namespace {

/// The passes registered since the last call.
json::Array newPasses() {
  static std::set<std::string> Seen;
  struct Listener : PassRegistrationListener {
    std::map<std::string, std::string> Titles;
    void passEnumerate(const PassInfo *Pass) override {
      if (Seen.insert(Pass->getPassArgument().str()).second)
        Titles.emplace(Pass->getPassArgument(), Pass->getPassName());
    }
  } Found;
  Found.enumeratePasses();
  json::Array Passes;
  for (const auto &[Name, Title] : Found.Titles)
    Passes.push_back(json::Object{{"name", Name}, {"title", Title}});
  return Passes;
}

/// Candidates for the first part of a triple. LLVM has no list of its aliases, but it judges each of these.
std::vector<std::string> archSpellings() {
  std::vector<std::string> Names;
  for (int Kind = Triple::UnknownArch + 1; Kind <= Triple::LastArchType; ++Kind)
    Names.push_back(Triple::getArchTypeName(Triple::ArchType(Kind)).str());
  for (const char *Alias :
       {"i486",      "i586",        "i686",          "i786",        "amd64",         "x86_64h",
        "arm64",     "arm64e",      "arm64ec",       "arm64_32",    "xscale",        "ppc",
        "ppc32",     "ppcle",       "ppc32le",       "ppc64",       "ppc64le",       "powerpcspe",
        "mipseb",    "mipsr6",      "mipsr6el",      "mips64r6",    "mips64r6el",    "mipsn32",
        "mipsn32el", "mipsisa32r6", "mipsisa32r6el", "mipsisa64r6", "mipsisa64r6el", "amdgcn",
        "systemz",   "sparc64",     "bpf",           "bpf_le",      "bpf_be"})
    Names.push_back(Alias);
  for (const auto &Known : ARM::ARMArchNames) {
    if (!Known.Name.starts_with("armv"))
      continue;
    std::string Version = Known.Name.drop_front(3).str();
    llvm::erase(Version, '-');
    for (const char *Prefix : {"arm", "armeb", "thumb", "thumbeb"}) {
      Names.push_back(Prefix + Version);
      // A version without a profile letter, as in armv7, is the application profile.
      if (Version.back() == 'a')
        Names.push_back(Prefix + Version.substr(0, Version.size() - 1));
    }
  }
  return Names;
}

void addSpelling(std::vector<Arch> &Archs, const Target &TheTarget, StringRef Name, const Triple &TheTriple) {
  auto Found = find_if(Archs, [&](const Arch &A) { return A.TheTriple.getArch() == TheTriple.getArch(); });
  Arch &A = Found == Archs.end() ? Archs.emplace_back(Arch{&TheTarget, TheTriple, {}}) : *Found;
  if (none_of(A.Spellings, [&](const Spelling &Known) { return Known.Name == Name; }))
    A.Spellings.push_back({Name.str(), TheTriple});
}

/// The architectures of the targets registered since the last call, the widest first.
std::vector<Arch> newArchs() {
  static std::set<const Target *> Seen;
  std::vector<Arch> Archs;
  for (const std::string &Name : archSpellings()) {
    Triple TheTriple(Name + "--");
    std::string Error;
    const Target *Found = TargetRegistry::lookupTarget("", TheTriple, Error);
    if (Found && !Seen.count(Found))
      addSpelling(Archs, *Found, Name, TheTriple);
  }
  for (const Target &TheTarget : TargetRegistry::targets()) {
    Triple TheTriple("--");
    std::string Error;
    if (!Seen.insert(&TheTarget).second ||
        !TargetRegistry::lookupTarget(TheTarget.getName(), TheTriple, Error))
      continue;
    // An out-of-tree back end may have no architecture in Triple, only a name for -march.
    if (TheTriple.getArch() == Triple::UnknownArch)
      TheTriple.setArchName(TheTarget.getName());
    addSpelling(Archs, TheTarget, TheTarget.getName(), TheTriple);
  }
  auto Rank = [](const Arch &A) {
    return std::pair(!A.TheTriple.isArch64Bit(), !A.TheTriple.isLittleEndian());
  };
  llvm::stable_sort(Archs, [&](const Arch &First, const Arch &Second) { return Rank(First) < Rank(Second); });
  return Archs;
}

/// Architectures with different instructions, such as amdgcn and r600, become separate back ends.
void addBackends(std::vector<Backend> &Backends, StringRef Name) {
  json::Array Passes = newPasses();
  std::map<unsigned, size_t> ByOpcodeCount;
  for (Arch &A : newArchs()) {
    std::unique_ptr<MCInstrInfo> Instructions(A.TheTarget->createMCInstrInfo());
    auto [Entry, IsNew] = ByOpcodeCount.emplace(Instructions->getNumOpcodes(), Backends.size());
    if (IsNew)
      Backends.push_back(
          {ByOpcodeCount.size() == 1 ? Name.str() : A.TheTriple.getArchName().upper(), {}, Passes});
    Backends[Entry->second].Archs.push_back(std::move(A));
  }
}

void writeIntrinsics(json::OStream &Out) {
  LLVMContext Context;
  for (Intrinsic::ID ID = 1; ID < Intrinsic::num_intrinsics; ++ID) {
#if LLVM_VERSION_MAJOR >= 21
    AttributeSet Attributes = Intrinsic::getFnAttributes(Context, ID);
#else
    AttributeSet Attributes = Intrinsic::getAttributes(Context, ID).getFnAttrs();
#endif
    ModRefInfo Memory = Attributes.getMemoryEffects().getModRef();
    Out.value(json::Array{Intrinsic::getBaseName(ID), Attributes.hasAttribute(Attribute::Convergent),
                          isRefSet(Memory), isModSet(Memory), Intrinsic::isOverloaded(ID)});
  }
}

bool writeBackend(const Backend &TheBackend) {
  const Arch &First = TheBackend.Archs.front();
  std::unique_ptr<Machine> M = Machine::create(*First.TheTarget, First.TheTriple);
  if (!M) {
    errs() << "error: LLVM cannot make a target machine for " << First.TheTriple.str() << "\n";
    return false;
  }
  json::OStream Out(outs());
  Out.object([&] {
    Out.attribute("name", TheBackend.Name);
    Out.attribute("passes", json::Array(TheBackend.Passes));
    writeInstructions(Out, *M);
    writeRegisters(Out, *M);
    writeFunctionInfo(Out, *M);
    writeLimits(Out, TheBackend);
    writeSubtargets(Out, TheBackend, *M);
  });
  outs() << "\n";
  outs().flush();
  return true;
}

} // namespace
} // namespace extractor

int main() {
  using namespace extractor;
  CrashRecoveryContext::Enable();
  install_fatal_error_handler([](void *, const char *Reason, bool) {
    if (CrashRecoveryContext *Context = CrashRecoveryContext::GetCurrent())
      Context->HandleExit(1);
    errs() << "error: " << Reason << "\n";
  });

  PassRegistry &Registry = *PassRegistry::getPassRegistry();
  initializeCodeGen(Registry);
  initializeGlobalISel(Registry);
  json::Array Passes = newPasses();
  std::vector<Backend> Backends;
#define LLVM_TARGET(Name)                                                                                    \
  LLVMInitialize##Name##TargetInfo();                                                                        \
  LLVMInitialize##Name##Target();                                                                            \
  LLVMInitialize##Name##TargetMC();                                                                          \
  addBackends(Backends, #Name);
#include "llvm/Config/Targets.def"

  json::OStream Out(outs());
  Out.object([&] {
    Out.attribute("major", LLVM_VERSION_MAJOR);
    Out.attribute("version", LLVM_VERSION_STRING);
    Out.attributeArray("backends", [&] {
      for (const Backend &TheBackend : Backends)
        Out.value(TheBackend.Name);
    });
    Out.attribute("passes", std::move(Passes));
    Out.attributeArray("intrinsics", [&] { writeIntrinsics(Out); });
  });
  outs() << "\n";
  outs().flush();
  return all_of(Backends, writeBackend) ? 0 : 1;
}
