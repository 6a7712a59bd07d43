; RUN: llc -O0 -global-isel -global-isel-abort=2 -mcpu=gfx900 -mtriple=amdgcn-- < %s
define amdgpu_ps void @main(i32 inreg %s, i32 %z) {
b0:
  br label %b2
b2:
  %v122 = icmp eq i32 %s, 6
  %v148 = sub i32 %z, %z
  %v167 = icmp ult i32 %z, %z
  br i1 %v167, label %b2, label %b4
b4:
  %v254 = select i1 %v122, i32 10, i32 1
  %v257 = bitcast i32 %v254 to float
  %v258 = bitcast i32 %v148 to float
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %v257, float %v258, float 0.0, float 0.0, i1 true, i1 true)
  ret void
}
declare void @llvm.amdgcn.exp.f32(i32, i32, float, float, float, float, i1, i1)
