; A pixel shader with a constant table, a private array and a call, for every form of file.
@table = internal unnamed_addr addrspace(4) constant [4 x float] [float 1.0, float 2.5, float 4.0, float 8.0]

define internal amdgpu_gfx float @double(float %x) noinline {
  %sum = fadd float %x, %x
  ret float %sum
}

define amdgpu_ps void @main(i32 %index) {
  %own = alloca [64 x float], addrspace(5)
  %entry = getelementptr [4 x float], ptr addrspace(4) @table, i32 0, i32 %index
  %value = load float, ptr addrspace(4) %entry
  %slot = getelementptr [64 x float], ptr addrspace(5) %own, i32 0, i32 %index
  store volatile float %value, ptr addrspace(5) %slot
  %kept = load volatile float, ptr addrspace(5) %slot
  %red = call amdgpu_gfx float @double(float %kept)
  call void @llvm.amdgcn.exp.f32(i32 0, i32 1, float %red, float poison, float poison, float poison, i1 true, i1 true)
  ret void
}
