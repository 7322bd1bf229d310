"""What code is called, and which frames are of one function."""
import os
import re

import harness
from symbolize import CHAIN, address_of, all_of, resolve, symbols, tool

CXX = r"""
#define INLINE inline __attribute__((always_inline))
#define CALLED __attribute__((noinline))
volatile long sink;
namespace shop {
struct Cart {
  INLINE void add(int n) { sink += n; }
  CALLED void total(int n) { add(n); sink = 1; }
  CALLED void total(double) { sink = 2; }
};
namespace { INLINE void hidden(int n) { sink *= n; } }
static INLINE void local(int n) { sink -= n; }
static INLINE void local(char) { sink ^= 5; }
CALLED void run(int n) {
  auto each = [](int k) __attribute__((always_inline)) { sink |= k; };
  hidden(n); local(n); local('c'); each(n);
  struct Inside { CALLED static void work(int k) { hidden(k + 1); } };
  Inside::work(n);
}
}
void (shop::Cart::*volatile add)(int) = &shop::Cart::add;
void (*volatile hidden)(int) = shop::hidden;
int main(int argc, char **) { shop::Cart c; c.total(argc); c.total(1.0); shop::run(argc); }
"""

RUST = r"""
mod shop {
    pub struct Cart(pub u64);
    impl Cart {
        #[inline(always)] fn add(&mut self, n: u64) { unsafe { std::ptr::write_volatile(&mut self.0, n) } }
        #[inline(never)] pub fn total(&mut self, n: u64) { self.add(n); self.add(n + 7) }
    }
}
fn main() { shop::Cart(0).total(std::env::args().count() as u64) }
"""

HELPER = """#include "common.h"
__attribute__((noinline)) static void helper(void) { sink += %d; shared(); }
void %s(void) { helper(); helper(); }
"""

PIECES = r"""
#include <stdlib.h>
volatile long sink;
__attribute__((cold, noinline)) void complain(void) { sink = 0; }
__attribute__((noinline)) static void scaled(int by, int n) { while (n--) sink *= by; }
__attribute__((noinline)) void __private_name(int n) { if (sink == 77) { complain(); sink = n; abort(); } sink = n; }
void checked(int) __attribute__((alias("__private_name")));
int main(int argc, char **argv) { scaled(3, argc); scaled(3, argc + 1); checked(argc); }
"""

LABELS = r"""
__asm__(".text\n.globl first\nfirst: nop; nop; nop; ret\nsecond: nop; ret\n"
        ".globl sized\n.type sized, %function\nsized: nop\ninside: nop; ret\n.size sized, .-sized\n"
        "nop; nop\n");
int main(void) { return 0; }
"""


class Names(harness.TestCase):
    def test_cxx(self):
        for compiler in ["g++", "clang++"]:
            with self.subTest(compiler):
                program = harness.compile_program(self.folder, CXX, compiler=compiler)
                answer = resolve(program, all_of(program))
                stacks = {tuple(frame["name"] for frame in entry["frames"]) for entry in answer.addresses}
                hidden = "shop::(anonymous namespace)::hidden"
                self.assertLessEqual({
                    ("shop::Cart::add", "shop::Cart::total"), ("shop::Cart::add",), (hidden, "shop::run"), (hidden,),
                    ("shop::local", "shop::run"), (hidden, "shop::run(int)::Inside::work"),
                }, stacks)
                self.assertTrue(any(re.fullmatch(r"shop::run.*::operator\(\)", stack[0] or "") for stack in stacks))

                counts = {name: len(answer.functions(name))
                          for name in ["shop::Cart::add", hidden, "shop::Cart::total", "shop::local"]}
                self.assertEqual(counts, {"shop::Cart::add": 1, hidden: 1, "shop::Cart::total": 2, "shop::local": 2})
                self.assertIn("shop::Cart::total(double)",
                              {entry["frames"][0].get("signature") for entry in answer.addresses})

    def test_rust(self):
        rustc = harness.require_tool("rustc")
        (self.folder / "store.rs").write_text(RUST)
        # rustup keeps its toolchains in the real home folder.
        for flags in [(), ("-Csymbol-mangling-version=v0",)]:
            with self.subTest(flags):
                harness.run([rustc, "-O", "-g", *flags, "store.rs"], cwd=self.folder,
                            env={"HOME": os.environ.get("HOME")})
                program = self.folder / "store"
                start, size = next(entry[1:] for entry in symbols(program) if "4Cart5total" in entry[0])
                answer = resolve(program, range(start, start + size))
                stacks = {tuple(re.sub(r"::<.*>|[<>]", "", frame["name"]) for frame in entry["frames"])
                          for entry in answer.addresses}
                self.assertIn(("core::ptr::write_volatile", "store::shop::Cart::add", "store::shop::Cart::total"),
                              stacks)

    def test_static_functions_of_one_name(self):
        (self.folder / "common.h").write_text(
            "extern volatile long sink;\nstatic inline void shared(void) { sink ^= 1; }\n")
        (self.folder / "a.c").write_text(HELPER % (1, "a"))
        (self.folder / "b.c").write_text(HELPER % (2, "b"))
        main = "volatile long sink; void a(void), b(void); int main(void) { a(); b(); }"
        for flags in [(), ("-flto",)]:
            program = harness.compile_program(self.folder, main, "a.c", "b.c", *flags)
            answer = resolve(program, all_of(program))
            self.assertEqual((len(answer.functions("helper")), len(answer.functions("shared"))), (2, 1))
            self.assertEqual(len(resolve(program, all_of(program), "--detail=1").functions("helper")), 2)

    def test_pieces_count_with_their_function(self):
        program = harness.compile_program(self.folder, PIECES)
        cold, clone = (address_of(program, name) for name in ["__private_name.cold", "scaled.constprop.0"])
        for detail in ["--detail=1", "--detail=3"]:
            answer = resolve(program, all_of(program), detail)
            by_address = {entry["address"]: entry for entry in answer.addresses}
            self.assertEqual([by_address[at]["frames"][-1]["name"] for at in (cold, clone)], ["checked", "scaled"])
            self.assertEqual(by_address[cold]["start"], cold)
            self.assertEqual(len(answer.functions("checked")), 1)

    def test_global_alias_is_preferred_and_version_dropped(self):
        (self.folder / "versions").write_text("V1 { global: visible; weaker; local: *; };")
        source = """volatile int sink; static void a(void) { sink++; }
                    void weaker(void) __attribute__((weak, alias("a")));
                    void impl(void) __attribute__((alias("a"))); __asm__(".symver impl, visible@@V1");"""
        library = harness.compile_program(self.folder, source, "-shared", "-fPIC", "-Wl,--version-script=versions")
        self.assertEqual(resolve(library, [address_of(library, "impl")]).names, ["visible"])

    def test_symbols_of_size_zero(self):
        program = harness.compile_program(self.folder, LABELS)
        first, second, inside, sized = (address_of(program, name) for name in ["first", "second", "inside", "sized"])
        end = sized + next(size for name, _, size in symbols(program) if name == "sized")
        answer = resolve(program, [second - 1, second + 1, inside, end])
        self.assertEqual([entry["frames"][0]["name"] for entry in answer.addresses], ["first", "second", "sized", None])
        self.assertEqual((answer.addresses[0]["start"], answer.addresses[0]["size"]), (first, second - first))

    def test_stripped_code_is_named_by_its_start(self):
        program = harness.compile_program(self.folder, CHAIN)
        leaf, mark = address_of(program, "leaf"), address_of(program, "mark")
        tool("strip", program)
        answer = resolve(program, [mark])
        self.assertEqual(answer.names, [f"+{leaf:#x}"])
        self.assertFalse(answer.status["has_symbols"])

    def check_stubs(self, path, disassembler):
        stubs = {int(address, 16): name for address, name in
                 re.findall(r"^(\w+) <(\w+@plt)>:", tool(disassembler, "-d", path), re.MULTILINE)}
        self.assertLessEqual({"first@plt", "second@plt"}, set(stubs.values()))
        for entry in resolve(path, [address + step for address in stubs for step in (0, 4)]).addresses:
            self.assertEqual(entry["frames"][0]["name"], stubs.get(entry["start"]))

    def test_plt_stubs(self):
        source = "void first(void), second(void); void *call(void) { first(); second(); return second; }"
        for flags in [(), ("-Wl,-z,now",), ("-fuse-ld=gold",), ("-fcf-protection", "-Wl,-z,ibtplt")]:
            with self.subTest(flags):
                self.check_stubs(harness.compile_program(self.folder, source, "-shared", "-fPIC", *flags), "objdump")
        for target, *flags in [("x86_64",), ("i386",), ("aarch64",), ("aarch64", "-mbranch-protection=standard")]:
            with self.subTest(target=target, flags=flags):
                library = harness.compile_program(self.folder, source, f"--target={target}-linux-gnu", "-shared",
                                                  "-fPIC", "-nostdlib", "-fuse-ld=lld", *flags, compiler="clang")
                self.check_stubs(library, "objdump" if target == "i386" else "llvm-objdump")

    def test_stub_of_an_indirect_function(self):
        source = "#include <string.h>\nint main(int argc, char **argv) { return strlen(argv[0]); }"
        program = harness.compile_program(self.folder, source, "-static")
        names = {entry["frames"][0]["name"] for entry in resolve(program, all_of(program, ".plt")).addresses}
        self.assertIn("strlen@plt", names)


if __name__ == "__main__":
    harness.main()
