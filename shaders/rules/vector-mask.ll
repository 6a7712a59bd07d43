; NoMask cannot give helpers a phi: they have to take the branch.
define float @main(float %u) {
entry:
  %far = fcmp ogt float %u, 1.0
  br i1 %far, label %fold, label %join
fold:
  %folded = fsub float 2.0, %u
  br label %join
join:
  %coord = phi float [ %folded, %fold ], [ %u, %entry ]
  %slope = call float @llvm.genx.GenISA.GradientX.f32(float %coord)
  ret float %slope
}
