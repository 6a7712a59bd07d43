; Each side of the branch gives the boolean to its own lanes only.
define amdgpu_ps float @main(i32 %side, i32 %x) {
entry:
  %left = icmp eq i32 %side, 0
  %small = icmp ult i32 %x, 2
  br i1 %left, label %test, label %join
test:
  %large = icmp ugt i32 %x, 3
  br label %join
join:
  %lit = phi i1 [ %large, %test ], [ %small, %entry ]
  %red = uitofp i1 %lit to float
  ret float %red
}
