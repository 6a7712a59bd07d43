; In SIMD16, every lane reads the next value of the lane above, which may be off.
define i32 @main(i32 %current) {
  %moved = call i32 @llvm.genx.GenISA.simdShuffleDown.i32(i32 %current, i32 7, i32 17)
  ret i32 %moved
}
