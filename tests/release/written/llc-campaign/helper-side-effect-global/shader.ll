; RUN: llc -O2 -global-isel -global-isel-abort=2 -mcpu=gfx1100 -mtriple=amdgcn-- -mattr=-wavefrontsize64,+wavefrontsize32 < %s
define amdgpu_ps void @shader4(ptr addrspace(1) inreg %memory, i32 inreg %s, i32 %z) {
b0:
  %v141 = icmp ult i32 %z, 1
  br i1 %v141, label %b15, label %b17
b15:
  store i32 %s, ptr addrspace(1) %memory
  br label %b17
b17:
  %v355 = call i32 @llvm.amdgcn.wqm.i32(i32 %z)
  %v735 = bitcast i32 %v355 to float
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float 0.0, float 0.0, float %v735, float 0.0, i1 true, i1 true)
  ret void
}
declare i32 @llvm.amdgcn.wqm.i32(i32)
declare void @llvm.amdgcn.exp.f32(i32, i32, float, float, float, float, i1, i1)
