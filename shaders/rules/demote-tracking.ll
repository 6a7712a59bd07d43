; A lane that is demoted in the branch must still be demoted after it.
define amdgpu_ps void @main(float %alpha) {
  %clear = fcmp olt float %alpha, 0.5
  br i1 %clear, label %cut, label %out
cut:
  call void @llvm.amdgcn.wqm.demote(i1 false)
  br label %out
out:
  %red = fmul float %alpha, 2.0
  call void @llvm.amdgcn.exp.f32(i32 0, i32 1, float %red, float poison, float poison, float poison, i1 true, i1 true)
  ret void
}
