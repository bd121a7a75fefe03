//! The stages of the shaders, each compiled for a kind of row when that is first met.

use bineval_core::lock;
use bineval_shaders::{QUADS_PER_THREAD, Stage, THREADS};
use wgpu::{BindGroupEntry, BindingResource, Buffer, BufferBinding, CommandEncoder, ComputePipeline};

use crate::Device;
use crate::layout::{RowKind, RowsOnDevice};

impl Device {
    /// Runs a stage that takes rows. `buffers` are its bindings after theirs.
    pub(crate) fn run_on_rows(
        &self,
        encoder: &mut CommandEncoder,
        stage: Stage,
        rows: RowsOnDevice,
        buffers: &[&Buffer],
    ) {
        let buffers = [rows.buffer; 2].into_iter().chain(buffers.iter().copied());
        let quads_per_thread = if stage == Stage::ListLeftovers { 1 } else { QUADS_PER_THREAD };
        let threads = [rows.quads.div_ceil(quads_per_thread), 1];
        self.run(encoder, stage, rows.kind, buffers.map(Buffer::as_entire_buffer_binding), threads);
    }

    pub(crate) fn run<'a>(
        &self,
        encoder: &mut CommandEncoder,
        stage: Stage,
        kind: RowKind,
        bindings: impl IntoIterator<Item = BufferBinding<'a>>,
        [threads_across, threads_down]: [u32; 2],
    ) {
        let pipeline =
            lock(&self.pipelines).entry((stage, kind)).or_insert_with(|| self.compile(stage, kind)).clone();
        let entry = |(binding, buffer)| BindGroupEntry { binding, resource: BindingResource::Buffer(buffer) };
        let group = self.inner.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &Vec::from_iter((0..).zip(bindings).map(entry)),
        });
        let timestamp_writes = self.meter.timestamps_of_next_pass();
        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(threads_across.div_ceil(THREADS), threads_down, 1);
    }

    fn compile(&self, stage: Stage, kind: RowKind) -> ComputePipeline {
        let source = wgpu::ShaderSource::Wgsl(stage.source(self.tuning.uses_subgroups).into());
        self.inner.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &self.inner.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[
                    ("WIDE", kind.is_wide.into()),
                    ("WEIGHTED", kind.is_weighted.into()),
                    ("SLICED", kind.is_sliced.into()),
                ],
                // The stages clear what they use.
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        })
    }
}
