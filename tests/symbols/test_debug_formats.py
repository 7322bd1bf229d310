"""The same frames from every compiler, linker and way of storing DWARF."""
import os
import shutil

import harness
from symbolize import CHAIN, CHAIN_FRAMES, address_of, all_of, resolve, section, split_off_debug, symbols, tool

SHARED_TYPES = "#include <stdio.h>\n#include <signal.h>\nFILE file; siginfo_t info;\n"


class Formats(harness.TestCase):
    def build(self, *flags, compiler="gcc", name="program", source=CHAIN):
        """Compiles and links in two steps, which is what leaves a .dwo beside the object."""
        (self.folder / f"{name}.c").write_text(source)
        tool(compiler, "-O2", "-g", *flags, "-c", f"{name}.c", cwd=self.folder)
        tool(compiler, "-O2", "-g", *flags, "-Wl,--build-id", f"{name}.o", "-o", name, cwd=self.folder)
        self.mark = address_of(self.folder / name, "mark")
        return self.folder / name

    def check(self, program, *options):
        answer = resolve(program, [self.mark], *options)
        self.assertEqual([(frame["name"], frame["line"]) for frame in answer.frames], CHAIN_FRAMES)
        self.assertEqual({frame["file"] for frame in answer.frames}, {str(self.folder / "program.c")})
        self.assertEqual(answer.problems, "")
        self.assertTrue(answer.status["has_debug_info"])

    def test_compilers_and_linkers(self):
        for compiler, *flags in [
            ("gcc",), ("gcc", "-gdwarf-2"), ("gcc", "-gdwarf-4"), ("gcc", "-gdwarf64"), ("gcc", "-no-pie"),
            ("gcc", "-static"), ("gcc", "-fuse-ld=gold"), ("gcc", "-flto"), ("gcc", "-g1"), ("gcc", "-g3"),
            ("gcc", "-gz"), ("gcc", "-gz=zlib-gnu"), ("clang",), ("clang", "-gdwarf-4"), ("clang", "-fuse-ld=lld"),
            ("clang", "-fuse-ld=lld", "-flto=thin"), ("clang", "-gline-tables-only"),
        ]:
            with self.subTest(compiler=compiler, flags=flags):
                self.check(self.build(*flags, compiler=compiler))

    def test_other_machines(self):
        (self.folder / "program.c").write_text(CHAIN)
        for target in ["aarch64-linux-gnu", "i386-linux-gnu", "thumbv7-linux-gnueabi", "powerpc-linux-gnu"]:
            with self.subTest(target):
                tool("clang", f"--target={target}", "-O2", "-g", "-nostdlib", "-fuse-ld=lld", "-static", "-Wl,-e,main",
                     "program.c", "-o", "program", cwd=self.folder)
                self.mark = address_of(self.folder / "program", "mark")
                self.check(self.folder / "program")

    def test_file_offsets_go_through_program_headers(self):
        for flags in [("-fuse-ld=lld",), ("-no-pie",)]:
            program = self.build(*flags, compiler="clang")
            address, offset, _ = section(program, ".text")
            self.assertNotEqual(address, offset)
            answer = resolve(program, [self.mark - address + offset, 1 << 40], "--offsets")
            self.assertEqual(answer.names, ["inner", "middle", "leaf"])
            self.assertEqual(answer.addresses[0]["address"], self.mark)
            self.assertIsNone(answer.addresses[1]["frames"][0]["name"])

    def test_detail(self):
        program = self.build()
        self.assertEqual(resolve(program, [self.mark], "--detail=0").names, [None])
        self.assertEqual(resolve(program, [self.mark], "--detail=1").names, ["leaf"])
        frames = resolve(program, [self.mark], "--detail=2").frames
        self.assertEqual([(f["name"], f["line"], f["declared_line"]) for f in frames],
                         [("inner", 0, 3), ("middle", 0, 4), ("leaf", 0, 6)])

    def test_zstd_sections(self):
        program = self.build()
        tool("objcopy", "--compress-debug-sections=zstd", program)
        self.assertIn("ZSTD", tool("readelf", "--section-details", program))
        self.check(program)

    def test_object_file_as_of_a_kernel_module(self):
        self.build("-fno-reorder-functions")
        self.mark = address_of(self.folder / "program.o", "mark")
        self.check(self.folder / "program.o")

    def test_dropped_code_does_not_cover_live_code(self):
        unused = "void unused(void) {\n" + "sink += 3;\n" * 1500 + "}\n"
        for linker in ["bfd", "gold", "lld"]:
            with self.subTest(linker):
                self.check(self.build("-ffunction-sections", "-Wl,--gc-sections", f"-fuse-ld={linker}",
                                      source=CHAIN + unused))

    def test_split_dwarf_says_what_whole_dwarf_says(self):
        for compiler, version, packer in [("gcc", 5, None), ("gcc", 4, "dwp"), ("clang", 5, "llvm-dwp"),
                                          ("clang", 4, "llvm-dwp")]:
            with self.subTest(compiler=compiler, version=version):
                # Another unit comes first, so that this one's share of each section does not start at zero.
                (self.folder / "first.c").write_text(CHAIN.replace("mark", "spot").replace("leaf", "twig")
                                                     .replace("main", "start").replace("sink", "drain"))

                def build(*flags):
                    flags = ["-O2", "-g", f"-gdwarf-{version}", *flags]
                    tool(compiler, *flags, "-c", "first.c", cwd=self.folder)
                    return self.build(*flags, "first.o", compiler=compiler)

                program = build()
                whole = resolve(program, all_of(program)).addresses
                build("-gsplit-dwarf")
                self.check(program)
                self.assertEqual(resolve(program, all_of(program)).addresses, whole)
                if packer:
                    tool(packer, "first.dwo", "program.dwo", "-o", "program.dwp", cwd=self.folder)
                    for name in ["first.dwo", "program.dwo"]:
                        (self.folder / name).unlink()
                    self.assertEqual(resolve(program, all_of(program)).addresses, whole)
                    (self.folder / "program.dwp").unlink()

    def test_split_file_moved_stale_or_a_fifo(self):
        program = self.build("-gsplit-dwarf")
        elsewhere = self.folder / "elsewhere"
        elsewhere.mkdir()
        shutil.move(self.folder / "program.dwo", elsewhere)
        os.mkfifo(self.folder / "program.dwo")
        self.check(program, "--search-dir", elsewhere)

        tool("gcc", "-O2", "-g", "-gsplit-dwarf", "-Dinner=stranger", "-c", "../program.c", cwd=elsewhere)
        answer = resolve(program, [self.mark], "--search-dir", elsewhere)
        self.assertEqual(answer.names, ["leaf"])
        self.assertIn("program.dwo", answer.problems)

    def test_dwz(self):
        for options in [(), ("--dwarf-5",)]:
            with self.subTest(options):
                self.build(name="twin", source=CHAIN + SHARED_TYPES)
                program = self.build(source=CHAIN + SHARED_TYPES)
                tool("dwz", *options, "-m", "common.debug", "program", "twin", cwd=self.folder)
                self.check(program)

                (self.folder / "common.debug").unlink()
                answer = resolve(program, [self.mark])
                self.assertEqual(answer.names[-1], "leaf")
                self.assertIn("common.debug", answer.problems)

    def test_separate_debug_file(self):
        program = self.build()
        split_off_debug(program, self.folder / ".debug/program.debug")
        self.check(program)

    def test_mini_debug_info(self):
        program = self.build()
        tool("objcopy", "--only-keep-debug", "program", "mini", cwd=self.folder)
        tool("objcopy", "--strip-all", "--keep-symbol=leaf", "mini", cwd=self.folder)
        tool("xz", "mini", cwd=self.folder)
        tool("objcopy", "--strip-all", "--add-section", ".gnu_debugdata=mini.xz", "program", cwd=self.folder)
        answer = resolve(program, [self.mark])
        self.assertEqual(answer.names, ["leaf"])
        self.assertEqual((answer.status["has_symbols"], answer.status["has_debug_info"]), (True, False))

    def test_any_number_of_threads(self):
        libc = tool("gcc", "-print-file-name=libc.so.6").strip()
        addresses = [address + size // 2 for _, address, size in symbols(libc) if size]
        one, many = (resolve(libc, set(addresses), env={"PERFSCOPE_THREADS": n}) for n in (1, 5))
        if not one.status["has_debug_info"]:
            harness.unavailable("the C library's debug information is not installed")
        self.assertTrue(any(len(entry["frames"]) > 2 for entry in one.addresses))
        self.assertTrue(one.addresses == many.addresses)


if __name__ == "__main__":
    harness.main()
