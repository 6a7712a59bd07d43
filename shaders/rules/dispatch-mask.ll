; The ballot brings in the helpers, which must not store.
define void @main(ptr addrspace(1) %out) {
  %lanes = call i32 @llvm.genx.GenISA.WaveBallot(i1 true, i32 1)
  store i32 %lanes, ptr addrspace(1) %out
  ret void
}
