; Mode 1 counts the helpers, and mode 2 does not.
define i32 @main() {
  %all = call i32 @llvm.genx.GenISA.WaveAll.i32(i32 1, i8 0, i1 true, i32 1)
  %live = call i32 @llvm.genx.GenISA.WaveAll.i32(i32 1, i8 0, i1 true, i32 2)
  %helpers = sub i32 %all, %live
  ret i32 %helpers
}
