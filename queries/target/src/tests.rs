use crate::pack::PackError;
use crate::*;

fn subtarget(triple: &str, cpu: &str, features: &str) -> Subtarget {
    Release::newest().subtarget(triple, cpu, features).unwrap()
}

fn releases() -> impl Iterator<Item = Release> {
    Release::MAJORS.into_iter().map(|major| Release::built_in(major).unwrap())
}

fn operand_class(subtarget: Subtarget, opcode: &str, operand: usize) -> &'static str {
    subtarget.class_name(
        subtarget.desc(subtarget.opcode(opcode).unwrap()).operand(operand).unwrap().class().unwrap(),
    )
}

#[test]
fn every_name_leads_back_to_its_id() {
    for backend in Release::newest().backends() {
        assert!(backend.opcodes().all(|it| backend.opcode(backend.opcode_name(it)) == Some(it)));
        assert!(
            backend
                .registers()
                .all(|it| backend.register(backend.register_name(it)).is_some_and(|id| id <= it))
        );
        assert!(backend.classes().all(|it| backend.class(backend.class_name(it)).is_some_and(|id| id <= it)));
        assert!(
            backend
                .sub_reg_indices()
                .all(|it| backend.sub_reg_index(backend.sub_reg_index_name(it)) == Some(it))
        );
        assert_eq!(backend.register("noreg"), Some(PhysReg::NONE));
        assert_eq!((backend.opcode(""), backend.opcode("no such opcode")), (None, None));
        assert_ne!(backend.family(), Family::Other, "{backend:?}");
    }
}

#[test]
fn the_standard_opcodes_are_those_of_the_packs() {
    for generic in releases().map(Release::generic) {
        for opcode in generic.opcodes() {
            assert_eq!(generic.standard(opcode).map(Standard::name), Some(generic.opcode_name(opcode)));
        }
    }
    let generic = Release::newest().generic();
    assert!(generic.is_generic() && generic.registers().len() == 0);
    let add = generic.desc(generic.opcode("G_ADD").unwrap());
    assert!(add.is(InstrFlags::COMMUTABLE) && !add.is(InstrFlags::MAY_LOAD));
    assert_eq!(add.operand(2).unwrap().operand_type(), OperandType::GenericType(0));
}

#[test]
fn triples_find_their_architecture_and_layout() {
    for (triple, arch, pointer, big_endian) in [
        ("x86_64-unknown-linux-gnu", "x86_64", 64, false),
        ("x86_64-linux-gnux32", "x86_64", 32, false),
        ("x86-64", "x86_64", 64, false),
        ("x86", "i386", 32, false),
        ("i686--", "i386", 32, false),
        ("arm64-apple-ios13", "aarch64", 64, false),
        ("arm64_32-apple-watchos", "aarch64_32", 32, false),
        ("aarch64_be", "aarch64_be", 64, true),
        ("thumbv8.1m.main-none-eabi", "thumb", 32, false),
        ("armebv7-eabi", "armeb", 32, true),
        ("ppc64le-linux", "powerpc64le", 64, false),
        ("mipsel-mti-linux-gnu", "mipsel", 32, false),
        ("systemz", "s390x", 64, true),
        ("spirv1.6-vulkan", "spirv", 64, false),
        ("r600--", "r600", 32, false),
    ] {
        let found = subtarget(triple, "", "");
        let layout = found.data_layout();
        assert_eq!(
            (found.arch(), layout.pointer_size(0), layout.is_big_endian()),
            (arch, pointer, big_endian),
            "{triple}"
        );
    }
    assert_eq!(Release::newest().subtarget("armadillo", "", ""), None);
    let layout = subtarget("amdgcn", "", "").data_layout();
    assert_eq!((layout.pointer_size(3), layout.pointer_size(7), layout.index_size(7)), (32, 160, 32));
}

#[test]
fn features_follow_the_triple_the_cpu_and_their_implications() {
    assert!(subtarget("thumbv7m", "", "").has_feature("thumb2"));
    assert!(subtarget("thumbv7m", "cortex-m4", "").has_feature("thumb-mode"));
    assert!(subtarget("x86_64", "", "+avx2").has_feature("sse4.1"));
    assert!(subtarget("x86_64", "haswell", "").has_feature("avx2"));
    assert!(!subtarget("x86_64", "haswell", "-sse3").has_feature("avx2"));
    assert!(!subtarget("amdgcn", "gfx1010", "+wavefrontsize64").has_feature("wavefrontsize32"));
    assert_eq!(subtarget("x86_64", "", "+avx2"), subtarget("x86_64", "", "+avx2"));
}

#[test]
fn the_hardware_mode_decides_sizes_and_operand_classes() {
    let size = |subtarget: Subtarget, class| subtarget.class_size(subtarget.class(class).unwrap());
    assert_eq!(size(subtarget("riscv32", "", ""), "gpr"), 32);
    assert_eq!(size(subtarget("riscv64", "", ""), "gpr"), 64);
    assert_eq!(size(subtarget("hexagon", "", "+hvxv66,+hvx-length128b"), "hvxvr"), 1024);
    assert_eq!(size(subtarget("hexagon", "", "+hvxv66,+hvx-length64b"), "hvxvr"), 512);
    assert_eq!(operand_class(subtarget("amdgcn", "gfx900", ""), "GLOBAL_LOAD_DWORD", 1), "vreg_64");
    assert_eq!(operand_class(subtarget("amdgcn", "gfx90a", ""), "GLOBAL_LOAD_DWORD", 1), "vreg_64_align2");
    for release in releases() {
        assert_eq!(operand_class(release.subtarget("x86_64", "", "").unwrap(), "MOV32rm", 1), "gr64");
        assert_eq!(operand_class(release.subtarget("i386", "", "").unwrap(), "MOV32rm", 1), "gr32");
    }
}

#[test]
fn the_registers_of_an_aarch64_tuple_lie_apart() {
    for major in Release::MAJORS {
        let aarch64 = Release::built_in(major).unwrap().subtarget("aarch64", "", "").unwrap();
        for tuple in ["q0_q1_q2_q3", "d0_d1_d2_d3", "x0_x1", "w0_w1", "z0_z1_z2_z3", "za"] {
            let parts = aarch64.sub_registers(aarch64.register(tuple).unwrap());
            let parts: Vec<_> =
                parts.filter_map(|(index, part)| Some((aarch64.index_range(index)?, part))).collect();
            for (first, a) in &parts {
                for (_, b) in parts.iter().filter(|(second, _)| second.offset == first.offset) {
                    assert!(aarch64.overlap(*a, *b), "{first:?} of {tuple} in LLVM {major}");
                }
            }
        }
    }
}

#[test]
fn registers_know_their_parts() {
    let x86 = subtarget("x86_64", "", "");
    let [rax, eax, al, ah] = ["rax", "eax", "al", "ah"].map(|name| x86.register(name).unwrap());
    let high = x86.sub_reg_index("sub_8bit_hi").unwrap();
    assert_eq!(x86.sub_register(rax, high), Some(ah));
    assert_eq!(x86.index_range(high), Some(BitRange { offset: 8, size: 8 }));
    assert!(x86.super_registers(al).any(|it| it == eax));
    assert!(x86.overlap(rax, ah) && !x86.overlap(al, ah));
    assert_eq!(x86.register_size(eax), Some(32));
    let add = x86.desc(x86.opcode("ADD32rr").unwrap());
    assert_eq!(add.operand(1).unwrap().tied_to(), Some(0));
    assert_eq!(add.implicit_defs(), [x86.register("eflags").unwrap()]);
    let mask = x86.register_mask("csr_64").unwrap();
    assert!(x86.preserves(mask, x86.register("ebx").unwrap()) && !x86.preserves(mask, rax));
}

#[test]
fn lanes_compose_both_ways() {
    let amdgpu = subtarget("amdgcn", "gfx900", "");
    let [sub1, sub3, upper] = ["sub1", "sub3", "sub2_sub3"].map(|name| amdgpu.sub_reg_index(name).unwrap());
    assert_eq!(amdgpu.compose(upper, sub1), sub3);
    assert_eq!(amdgpu.compose_lanes(upper, LaneMask(0xc)), LaneMask(0xc0));
    assert_eq!(amdgpu.reverse_compose_lanes(upper, LaneMask(0x3f)), LaneMask(0x3));
    assert_eq!(amdgpu.compose_lanes(SubRegIndex::NONE, LaneMask(0x3f)), LaneMask(0x3f));
    let [wide, pair, scalar] = ["vreg_128", "vreg_64", "sgpr_32"].map(|name| amdgpu.class(name).unwrap());
    assert_eq!(amdgpu.class_lanes(wide), LaneMask(0xff));
    assert_eq!(amdgpu.sub_register_class(wide, upper), Some(pair));
    assert_eq!(amdgpu.matching_super_class(wide, pair, upper), Some(wide));
    assert_eq!(amdgpu.matching_super_class(wide, scalar, sub1), None);
    assert!(amdgpu.has_common_super_class(wide, sub3, pair, sub1));
    assert!(!amdgpu.has_common_super_class(wide, sub3, amdgpu.class("sreg_64").unwrap(), sub1));
}

#[test]
fn only_some_registers_have_a_low_byte_on_32_bit_x86() {
    for (triple, expected) in [("x86_64", "gr32"), ("i386", "gr32_abcd")] {
        let x86 = subtarget(triple, "", "");
        let found =
            x86.subclass_with_sub_reg(x86.class("gr32").unwrap(), x86.sub_reg_index("sub_8bit").unwrap());
        assert_eq!(x86.class_name(found.unwrap()), expected);
    }
}

#[test]
fn reserved_registers_follow_the_system_and_the_features() {
    let reserved = |triple, features, name| {
        let found = subtarget(triple, "", features);
        let register = found.register(name).unwrap();
        (found.is_always_reserved(register), found.may_be_reserved(register))
    };
    assert_eq!(reserved("aarch64", "", "sp"), (true, true));
    assert_eq!(reserved("aarch64", "", "fp"), (false, true));
    assert_eq!(reserved("aarch64-linux-gnu", "", "x18"), (false, false));
    assert_eq!(reserved("arm64-apple-ios", "", "x18"), (false, true));
    assert_eq!(reserved("aarch64", "+reserve-x3", "w3"), (false, true));
    assert_eq!(reserved("aarch64", "+reserve-x3", "x4"), (false, false));
}

#[test]
fn intrinsics_are_found_with_their_type_suffix() {
    let release = Release::newest();
    let name = |name| release.intrinsic(name).map(|intrinsic| release.intrinsic_name(intrinsic));
    assert_eq!(name("llvm.ctpop.i32"), Some("llvm.ctpop"));
    assert_eq!(name("llvm.trap.i32"), None);
    let barrier = release.intrinsic("llvm.amdgcn.s.barrier").unwrap();
    assert!(release.intrinsic_flags(barrier).contains(IntrinsicFlags::CONVERGENT));
}

#[test]
fn the_back_end_is_inferred_only_when_one_fits_best() {
    let infer = |opcodes, registers| Release::newest().infer_backend(opcodes, registers).map(Backend::name);
    assert_eq!(infer(&["COPY", "ADDWrr"], &["w0"]), Some("AArch64"));
    assert_eq!(infer(&["COPY"], &["vgpr0"]), Some("AMDGPU"));
    assert_eq!(infer(&["COPY"], &["r1"]), None);
    assert_eq!(infer(&["COPY", "G_ADD"], &[]), None);
}

#[test]
fn a_pack_that_is_not_whole_is_refused() {
    let pack = release::PACKS[0];
    let load = |bytes: &[u8]| Release::from_pack(bytes.to_vec()).map(Release::major);
    assert_eq!(release::PACKS.map(load), Release::MAJORS.map(Ok));
    assert_eq!(load(&pack[..pack.len() - 1]), Err(PackError::Damaged));
    assert_eq!(load(&pack[..10]), Err(PackError::Damaged));
    assert_eq!(load(b"---\nname: f\n"), Err(PackError::Foreign));
    assert_eq!(load(&[&pack[..8], &[99, 0, 0, 0], &pack[12..]].concat()), Err(PackError::Format(99)));
}

#[test]
fn trunk_borrows_the_newest_back_ends_and_names_its_gpu_in_the_triple() {
    let trunk = Release::stand_in(99);
    assert_eq!(
        (trunk.major(), trunk.basis(), trunk.version()),
        (99, Basis::StandIn, Release::newest().version())
    );
    assert_eq!(trunk, Release::stand_in(99));
    for (triple, cpu) in
        [("amdgpu9.0a-amd-amdhsa", "gfx90a"), ("amdgpu9.4", "gfx9-4-generic"), ("amdgpu--", "")]
    {
        let found = trunk.subtarget(triple, "", "").unwrap();
        assert_eq!(
            (found.arch(), found.cpu(), found.has_feature("mai-insts")),
            ("amdgcn", cpu, !cpu.is_empty())
        );
    }
}

#[test]
fn a_cpu_may_be_named_by_its_alias() {
    assert!(subtarget("aarch64", "apple-m1", "").has_feature("sha3"));
}

#[test]
fn big_endian_may_be_spelt_after_the_version() {
    for (triple, backend, arch) in [
        ("arm64eb--", "AArch64", "aarch64_be"),
        ("armv7eb-none-eabi", "ARM", "armeb"),
        ("thumbv7meb", "ARM", "thumbeb"),
    ] {
        let found = subtarget(triple, "", "");
        assert_eq!((found.name(), found.arch()), (backend, arch));
    }
}

#[test]
fn operands_know_their_immediates() {
    let operand = |triple, opcode, position| {
        let found = subtarget(triple, "", "");
        found.desc(found.opcode(opcode).unwrap()).operand(position).unwrap()
    };
    for (triple, opcode, position, hull) in [
        ("riscv64", "ADDI", 2, Some((-2048, 2047, 1))),
        ("riscv64", "SLLI", 2, Some((0, 63, 1))),
        ("riscv32", "SLLI", 2, Some((0, 31, 1))),
        ("riscv64", "C_LD", 2, Some((0, 248, 8))),
        ("riscv64", "PseudoVADD_VV_M1", 4, Some((-1, 31, 1))),
        ("aarch64", "LDPXi", 3, Some((-64, 63, 1))),
        ("thumbv7m", "t2LDRi8", 2, Some((-255, -1, 1))),
        ("x86_64", "ADD32ri", 2, None),
    ] {
        let found = operand(triple, opcode, position).immediates();
        assert_eq!(found.map(|found| (found.least, found.most, found.step)), hull, "{opcode}");
    }
    assert!(operand("amdgcn", "V_MOV_B32_e32", 1).accepts_literal());
    assert!(!operand("amdgcn", "V_ACCVGPR_WRITE_B32_e64", 1).accepts_literal());
}
