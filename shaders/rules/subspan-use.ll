; The gradient reads the neighbour's %scaled, which the dispatch mask would skip.
define float @main(float %u) {
  %scaled = fmul float %u, 0.5
  %slope = call float @llvm.genx.GenISA.GradientX.f32(float %scaled)
  ret float %slope
}
