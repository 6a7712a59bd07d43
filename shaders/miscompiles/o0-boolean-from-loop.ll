; RUN: llc -O0 -mcpu=gfx1100 -mtriple=amdgcn-- -mattr=-wavefrontsize32,+wavefrontsize64 < %s
define amdgpu_ps void @main(i32 inreg %t, i32 %x, i32 %y, i32 %z) {
b0:
  %v2 = icmp ult i32 %x, 3
  %v3 = icmp ugt i32 %y, 1
  br i1 %v3, label %b15, label %b13
b1:
  %v432 = phi i1 [ %v317, %b35 ], [ %v395, %b31 ]
  %v443 = select i1 %v432, i32 8, i32 1
  %v446 = select i1 %v261, i32 9, i32 1
  %v448 = add i32 %v443, %v446
  %v449 = select i1 %v260, i32 10, i32 1
  %v451 = add i32 %v448, %v449
  %v452 = bitcast i32 %v451 to float
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %v452, float 0.0, float 0.0, float 0.0, i1 true, i1 true)
  ret void
b13:
  %v139 = fcmp ogt float 0.0, 7.5
  br i1 %v139, label %b16, label %b17
b14:
  %v260 = phi i1 [ %v178, %b24 ], [ true, %b15 ]
  %v261 = icmp slt i32 %y, 7
  %v265 = icmp ugt i32 %z, %y
  br i1 %v265, label %b26, label %b27
b15:
  br label %b14
b16:
  %v153 = xor i1 %v3, %v2
  br label %b18
b17:
  br label %b18
b18:
  %v178 = phi i1 [ true, %b17 ], [ %v153, %b16 ]
  %v207 = and i32 %t, 3
  br label %b22
b22:
  %v220 = phi i32 [ 0, %b18 ], [ %v235, %b25 ]
  br i1 %v2, label %b24, label %b25
b24:
  br label %b14
b25:
  %v235 = add i32 %v220, 1
  %v236 = icmp ult i32 %v220, %v207
  br i1 %v236, label %b22, label %b24
b26:
  br label %b28
b27:
  br label %b28
b28:
  br label %b29
b29:
  %v317 = phi i1 [ %v2, %b28 ], [ false, %b34 ]
  %v320 = phi i32 [ 0, %b28 ], [ %v384, %b34 ]
  br i1 %v261, label %b32, label %b33
b31:
  %v395 = phi i1 [ %v317, %b33 ], [ false, %b34 ]
  br label %b1
b32:
  br label %b34
b33:
  %v353 = icmp ult i32 %z, 8
  br i1 %v353, label %b31, label %b35
b34:
  %v384 = add i32 %v320, 1
  %v385 = icmp ult i32 %v320, %y
  br i1 %v385, label %b29, label %b31
b35:
  br i1 %v261, label %b1, label %b36
b36:
  br label %b34
}
declare void @llvm.amdgcn.exp.f32(i32, i32, float, float, float, float, i1, i1)
