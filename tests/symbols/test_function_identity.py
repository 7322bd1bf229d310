"""Different functions stay apart, one function stays whole, and a linker's code is known as such."""
import os

import harness
from symbolize import all_of, resolve, section, symbols, tool

LAMBDAS = r"""
#define INLINE __attribute__((always_inline))
volatile long sink;
template <class F> static inline INLINE void each(long n, F f) { while (n--) f(n); }
#define BOTH [] () INLINE { sink = 3; } (); [] () INLINE { sink = 4; } ();
__attribute__((noinline)) void work(long n) {
  { auto inner = [&] () INLINE { sink ^= n; }; inner(); }
  each(n, [](long i) INLINE { sink += i; }); each(n, [](long i) INLINE { sink *= i; });
  BOTH
}
int main(int n, char **) { work(n); }
"""

CLOSURES = r"""
use std::hint::black_box;
#[inline(never)] fn call<F: Fn(u64)>(f: F) { f(black_box(1)); black_box(0); }
#[inline(never)] async fn wait(n: u64) { black_box(n); async { black_box(n + 1); }.await; }
fn main() {
    call(|n| { black_box(n + 2); }); call(|n| { black_box(n * 3); });
    black_box(&wait(1) as &dyn std::future::Future<Output = ()>);
}
"""

STATIC = """extern volatile long sink;
__attribute__((noinline)) static void helper(void) { sink += %d; }
void %s(void) { helper(); helper(); }
"""

ALIASED = """volatile long sink;
inline __attribute__((always_inline)) void __private_add(long n) { sink += n; }
extern void __private_add(long);
void add(long) __attribute__((alias("__private_add")));
int main(int n, char **v) { __private_add(n); }
"""

CALLS = "void first(void), second(void); void *call(void) { first(); second(); return second; }"

FAR = """__attribute__((section(".far"), noinline)) void distant(void) { __asm__ volatile(""); }
void _start(void) { distant(); }
"""


def functions(answer):
    """The name and signature of each distinct function."""
    frames = {frame["function"]: frame for entry in answer.addresses for frame in entry["frames"] if frame["name"]}
    return sorted((frame["name"], frame["signature"] or frame["name"]) for frame in frames.values())


class Identity(harness.TestCase):
    def test_lambdas(self):
        for compiler in ["g++", "clang++"]:
            with self.subTest(compiler):
                program = harness.compile_program(self.folder, LAMBDAS, compiler=compiler)
                found = functions(resolve(program, all_of(program)))
                lambdas = {name for name, _ in found if name.endswith("::operator()")}
                self.assertEqual(len(lambdas), 5)
                self.assertEqual(len({signature for name, signature in found if name.startswith("each<")}), 2)
                if compiler == "g++":
                    self.assertEqual(lambdas, {f"work::{{lambda#{n}}}::operator()" for n in range(1, 6)})

    def test_rust_closures_and_instances(self):
        rustc = harness.require_tool("rustc")
        (self.folder / "store.rs").write_text(CLOSURES)
        # rustup keeps its toolchains in the real home folder.
        harness.run([rustc, "--edition=2021", "-g", "store.rs"], cwd=self.folder,
                    env={"HOME": os.environ.get("HOME")})
        program = self.folder / "store"
        starts = {address for name, address, size in symbols(program) if "5store" in name and size}
        found = functions(resolve(program, starts))
        self.assertLessEqual({"store::main::{closure#0}", "store::main::{closure#1}"}, {name for name, _ in found})
        self.assertEqual(len({name for name, _ in found if name.startswith("store::wait::{")}), 2)
        self.assertEqual(len({signature for name, signature in found if name.startswith("store::call")}), 2)

        bare = functions(resolve(program, starts, "--detail=1"))
        self.assertEqual(len({signature for name, signature in bare if name.startswith("store::main::{")}), 2)

    def test_static_namesakes_differ_in_signature(self):
        (self.folder / "a.c").write_text(STATIC % (1, "a"))
        (self.folder / "b.c").write_text(STATIC % (2, "b"))
        main = "volatile long sink; void a(void), b(void); int main(void) { a(); b(); }"
        program = harness.compile_program(self.folder, main, "a.c", "b.c")
        starts = sorted(address for name, address, _ in symbols(program) if name == "helper")
        for detail in ["--detail=1", "--detail=3"]:
            self.assertEqual([functions(resolve(program, [start], detail)) for start in starts],
                             [[("helper", "helper [a.c]")], [("helper", "helper [b.c]")]])

    def test_inlined_copy_joins_a_body_known_by_an_alias(self):
        program = harness.compile_program(self.folder, ALIASED)
        answer = resolve(program, all_of(program))
        self.assertIn(("add", "main"), {tuple(f["name"] for f in entry["frames"]) for entry in answer.addresses})
        self.assertEqual((len(answer.functions("add")), answer.functions("__private_add")), (1, set()))


class Stubs(harness.TestCase):
    def test_every_linker(self):
        ibt = "-fcf-protection"
        for linker, *flags in [("bfd",), ("bfd", ibt, "-Wl,-z,ibtplt"), ("gold",), ("lld",),
                               ("lld", ibt, "-Wl,-z,force-ibt"), ("lld", "-Wl,-z,retpolineplt"),
                               ("lld", "-Wl,-z,retpolineplt,-z,now"), ("mold",), ("mold", "-s")]:
            with self.subTest(linker=linker, flags=flags):
                library = harness.compile_program(self.folder, CALLS, "-shared", "-fPIC", f"-fuse-ld={linker}", *flags)
                addresses = [address for name in [".plt", ".plt.sec", ".plt.got"] if section(library, name)
                             for address in all_of(library, name)]
                names = {entry["frames"][0]["name"] for entry in resolve(library, addresses).addresses}
                self.assertEqual(names - {"[unknown]@plt", "__cxa_finalize@plt"}, {"first@plt", "second@plt"})

    def test_mold_on_i386(self):
        harness.compile_program(self.folder, CALLS, "--target=i386-linux-gnu", "-c", "-fPIC", compiler="clang",
                                flags=(), name="calls")
        tool("mold", "-shared", "-s", "calls", "-o", "library", cwd=self.folder)
        library = self.folder / "library"
        self.assertIn(("first@plt", "first@plt"), functions(resolve(library, all_of(library, ".plt"))))

    def test_veneers(self):
        for compiler, *flags in [("aarch64-linux-gnu-gcc",), ("clang", "--target=aarch64-linux-gnu", "-fuse-ld=lld")]:
            with self.subTest(compiler):
                program = harness.compile_program(self.folder, FAR, "-nostdlib", "-static", *flags,
                                                  "-Wl,--section-start=.far=0x20000000,-Ttext=0x500000",
                                                  compiler=compiler)
                self.assertIn("distant@veneer", [name for name, _ in functions(resolve(program, all_of(program)))])


if __name__ == "__main__":
    harness.main()
