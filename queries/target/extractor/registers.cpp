// Registers, subregister indices, classes, banks and masks, as far as they are the same in every subtarget.

#include "extractor.h"

#include "llvm/CodeGen/RegisterBank.h"
#include "llvm/CodeGen/RegisterBankInfo.h"

#include <map>

namespace extractor {
namespace {

/// Tests a bit of one of TableGen's masks.
auto inMask(const uint32_t *Mask) {
  return [Mask](unsigned Bit) { return bool(Mask[Bit / 32] >> Bit % 32 & 1); };
}

void writeRegister(json::OStream &Out, const TargetRegisterInfo &Registers,
                   ArrayRef<const TargetRegisterClass *> Classes, unsigned Register) {
  const TargetRegisterClass *Minimal = nullptr;
  for (const TargetRegisterClass *Class : Classes)
    if (Class->contains(Register) && (!Minimal || Minimal->hasSubClass(Class)))
      Minimal = Class;
  Out.attribute("name", StringRef(Registers.getName(Register)).lower());
  Out.attribute("minimal_class", classId(Minimal));
  Out.attribute("encoding", Registers.getEncodingValue(Register));
  Out.attribute("constant", Registers.isConstantPhysReg(Register));
  Out.attribute("allocatable", Registers.isInAllocatableClass(Register));
  Out.attributeArray("units", [&] {
    for (MCRegUnitMaskIterator Unit(Register, &Registers); Unit.isValid(); ++Unit)
      Out.value(json::Array{unsigned((*Unit).first), (*Unit).second.getAsInteger()});
  });
  Out.attributeArray("sub_registers", [&] {
    for (MCSubRegIndexIterator Part(Register, &Registers); Part.isValid(); ++Part)
      Out.value(json::Array{Part.getSubRegIndex(), Part.getSubReg().id()});
  });
}

/// A map of lane masks as pairs [lanes, rotation to the left], found by sending each lane through it.
json::Array rotations(function_ref<LaneBitmask(LaneBitmask)> Map) {
  std::map<unsigned, uint64_t> ByRotation;
  for (unsigned From = 0; From < 64; ++From) {
    uint64_t Image = Map(LaneBitmask::getLane(From)).getAsInteger();
    for (unsigned To = 0; To < 64; ++To)
      if (Image >> To & 1)
        ByRotation[(To - From) % 64] |= uint64_t(1) << From;
  }
  json::Array Pairs;
  for (auto [Rotation, Lanes] : ByRotation)
    Pairs.push_back(json::Array{Lanes, Rotation});
  return Pairs;
}

void writeIndex(json::OStream &Out, const TargetRegisterInfo &Registers, unsigned Index) {
  Out.attribute("name", Index ? Registers.getSubRegIndexName(Index) : "");
  Out.attribute("lanes",
                (Index ? Registers.getSubRegIndexLaneMask(Index) : LaneBitmask::getAll()).getAsInteger());
  Out.attributeArray("compositions", [&] {
    for (unsigned Inner = 0; Inner < Registers.getNumSubRegIndices(); ++Inner)
      Out.value(Registers.composeSubRegIndices(Index, Inner));
  });
  Out.attribute("outward", rotations([&](LaneBitmask Lanes) {
                  return Registers.composeSubRegIndexLaneMask(Index, Lanes);
                }));
  Out.attribute("inward", rotations([&](LaneBitmask Lanes) {
                  return Registers.reverseComposeSubRegIndexLaneMask(Index, Lanes);
                }));
}

void writeClass(json::OStream &Out, const TargetRegisterInfo &Registers, const TargetRegisterClass &Class) {
  unsigned ClassCount = Registers.getNumRegClasses();
  Out.attribute("name", StringRef(Registers.getRegClassName(&Class)).lower());
  Out.attribute("lanes", Class.getLaneMask().getAsInteger());
  Out.attribute("target_flags", uint64_t(Class.TSFlags));
  Out.attribute("allocatable", Class.isAllocatable());
  Out.attribute("covered_by_sub_regs", Class.CoveredBySubRegs);
  Out.attribute("has_disjunct_sub_regs", Class.HasDisjunctSubRegs);
  writeSet(Out, "members", Registers.getNumRegs(),
           [&](unsigned Register) { return Class.contains(Register); });
  writeSet(Out, "subclasses", ClassCount, inMask(Class.getSubClassMask()));
  Out.attributeArray("parts", [&] {
    for (unsigned Index = 1; Index < Registers.getNumSubRegIndices(); ++Index) {
      const TargetRegisterClass *Subclass = Registers.getSubClassWithSubReg(&Class, Index);
      const TargetRegisterClass *Part = Registers.getSubRegisterClass(&Class, Index);
      if (Subclass || Part)
        Out.value(json::Array{Index, classId(Subclass), classId(Part)});
    }
  });
  Out.attributeArray("containers", [&] {
    for (SuperRegClassIterator Container(&Class, &Registers); Container.isValid(); ++Container)
      Out.array([&] {
        Out.value(Container.getSubReg());
        writeSet(Out, ClassCount, inMask(Container.getMask()));
      });
  });
}

void writeBanks(json::OStream &Out, const TargetRegisterInfo &Registers, const RegisterBankInfo &Banks) {
  for (unsigned ID = 0; ID < Banks.getNumRegBanks(); ++ID)
    Out.array([&] {
      const RegisterBank &Bank = Banks.getRegBank(ID);
      Out.value(StringRef(Bank.getName()).lower());
      writeSet(Out, Registers.getNumRegClasses(),
               [&](unsigned Class) { return Bank.covers(*Registers.getRegClass(Class)); });
    });
}

} // namespace

void writeRegisters(json::OStream &Out, const Machine &M) {
  const TargetRegisterInfo &Registers = M.registers();
  std::vector<const TargetRegisterClass *> Classes = classesOf(Registers);
  Out.attributeArray("registers", [&] {
    for (unsigned Register = 1; Register < Registers.getNumRegs(); ++Register)
      Out.object([&] { writeRegister(Out, Registers, Classes, Register); });
  });
  Out.attributeArray("unit_roots", [&] {
    for (unsigned Unit = 0; Unit < Registers.getNumRegUnits(); ++Unit)
      Out.value(unsigned(*MCRegUnitRootIterator(MCRegUnit(Unit), &Registers)));
  });
  Out.attributeArray("indices", [&] {
    for (unsigned Index = 0; Index < Registers.getNumSubRegIndices(); ++Index)
      Out.object([&] { writeIndex(Out, Registers, Index); });
  });
  Out.attributeArray("classes", [&] {
    for (const TargetRegisterClass *Class : Classes)
      Out.object([&] { writeClass(Out, Registers, *Class); });
  });
  Out.attributeArray("banks", [&] {
    if (const RegisterBankInfo *Banks = M.subtarget().getRegBankInfo())
      writeBanks(Out, Registers, *Banks);
  });
  Out.attributeArray("masks", [&] {
    for (size_t Mask = 0; Mask < Registers.getRegMasks().size(); ++Mask)
      Out.array([&] {
        Out.value(StringRef(Registers.getRegMaskNames()[Mask]).lower());
        writeSet(Out, Registers.getNumRegs(), inMask(Registers.getRegMasks()[Mask]));
      });
  });
}

} // namespace extractor
