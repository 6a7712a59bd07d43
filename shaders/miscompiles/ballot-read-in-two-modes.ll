; RUN: llc -O3 -mcpu=gfx1030 -mtriple=amdgcn-- -mattr=-wavefrontsize64,+wavefrontsize32 < %s
define amdgpu_ps <4 x float> @main(<8 x i32> inreg %image, <4 x i32> inreg %sampler) {
b0:
  %v41 = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  %v43 = uitofp i32 %v41 to float
  %v48 = call float @llvm.amdgcn.image.sample.2d.f32.f32(i32 1, float %v43, float 0.0, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %v49 = bitcast float %v48 to i32
  %v75 = uitofp i32 %v49 to float
  %v76 = fcmp ole float %v75, 1.5
  %v123 = select i1 %v76, i32 8, i32 1
  %v125 = add i32 %v41, %v123
  %v132 = bitcast i32 %v125 to float
  %v136 = insertelement <4 x float> zeroinitializer, float %v132, i32 0
  ret <4 x float> %v136
}
declare float @llvm.amdgcn.image.sample.2d.f32.f32(i32, float, float, <8 x i32>, <4 x i32>, i1, i32, i32)
declare i32 @llvm.amdgcn.ballot.i32(i1)
