; One lane adds three for each live lane.
define amdgpu_ps void @main(ptr addrspace(1) inreg %counter) {
  %old = atomicrmw add ptr addrspace(1) %counter, i32 3 monotonic
  ret void
}
