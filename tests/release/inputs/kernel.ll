; Each work-item stores its number plus an argument.
define amdgpu_kernel void @add(ptr addrspace(1) %out, i32 %added) "amdgpu-flat-work-group-size"="1,32" {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %sum = add i32 %item, %added
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %item
  store i32 %sum, ptr addrspace(1) %slot
  ret void
}
