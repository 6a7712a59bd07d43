; A kernel with LDS and a barrier: each work-item stores its mirror image's number plus an argument.
@shared = internal addrspace(3) global [128 x i32] poison

define amdgpu_kernel void @mirror(ptr addrspace(1) %out, i32 %added) "amdgpu-flat-work-group-size"="1,128" {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %own = getelementptr i32, ptr addrspace(3) @shared, i32 %item
  store i32 %item, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %mirror = sub i32 127, %item
  %other = getelementptr i32, ptr addrspace(3) @shared, i32 %mirror
  %value = load i32, ptr addrspace(3) %other
  %sum = add i32 %value, %added
  %first = shl i32 %group, 7
  %index = add i32 %first, %item
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %index
  store i32 %sum, ptr addrspace(1) %slot
  ret void
}
