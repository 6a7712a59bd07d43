; RUN: llc -O2 -mcpu=gfx1030 -mtriple=amdgcn-- -mattr=-wavefrontsize32,+wavefrontsize64 < %s
define amdgpu_ps <4 x float> @main(i32 inreg %t, i32 %x, i32 %z) {
b0:
  %v2 = icmp ult i32 %x, 3
  br i1 %v2, label %b5, label %b6
b1:
  %v446 = phi i32 [ 1, %b6 ], [ %v332, %b25 ], [ %v164, %b20 ]
  %v449 = phi i1 [ false, %b6 ], [ false, %b25 ], [ %v167, %b20 ]
  %v464 = select i1 %v449, i32 10, i32 1
  %v467 = bitcast i32 %v464 to float
  %v470 = bitcast i32 %v446 to float
  %v471 = insertelement <4 x float> zeroinitializer, float %v467, i32 0
  %v474 = insertelement <4 x float> %v471, float %v470, i32 3
  ret <4 x float> %v474
b5:
  %v56 = icmp slt i32 %t, 8
  br label %b7
b6:
  %v120 = and i32 %x, 2
  %v121 = icmp ne i32 %v120, 0
  br i1 %v121, label %b1, label %b18
b7:
  %v164 = phi i32 [ %v155, %b18 ], [ 1, %b5 ]
  %v167 = phi i1 [ false, %b18 ], [ %v56, %b5 ]
  %v208 = icmp eq i32 %z, 0
  br i1 %v208, label %b20, label %b25
b18:
  %v155 = call i32 @llvm.amdgcn.wqm.i32(i32 %z)
  br label %b7
b20:
  br label %b1
b25:
  %v330 = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %v331 = call i64 @llvm.ctpop.i64(i64 %v330)
  %v332 = trunc i64 %v331 to i32
  br label %b1
}
declare i32 @llvm.amdgcn.wqm.i32(i32)
declare i64 @llvm.amdgcn.ballot.i64(i1)
declare i64 @llvm.ctpop.i64(i64)
