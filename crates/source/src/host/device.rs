//! Opens RADV's device, and allocates its memory.

use ash::{Device, Entry, Instance, vk};

use crate::plan::Refusal;

impl From<vk::Result> for Refusal {
    fn from(result: vk::Result) -> Self {
        Self::Failed(result.to_string())
    }
}

pub(super) struct Gpu {
    pub device: Device,
    /// Such as `Mesa 25.0.7`.
    pub driver: String,
    /// Its debug information has the lines of the SPIR-V.
    pub knows_source_lines: bool,
    memory: vk::PhysicalDeviceMemoryProperties,
}

impl Gpu {
    /// The device has one graphics queue, and every core feature but robustness.
    pub(super) fn open() -> Result<Self, Refusal> {
        let entry =
            unsafe { Entry::load() }.map_err(|error| Refusal::NoLoader(error.to_string()))?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        let instance =
            unsafe { entry.create_instance(&info, None) }.map_err(|_| Refusal::NoRadv)?;
        // Dropping it would unload the library.
        std::mem::forget(entry);
        let (physical, driver, version) = find_radv(&instance)?;

        let mut features11 = vk::PhysicalDeviceVulkan11Features::default();
        let mut features12 = vk::PhysicalDeviceVulkan12Features::default();
        let mut features13 = vk::PhysicalDeviceVulkan13Features::default();
        let mut features = vk::PhysicalDeviceFeatures2::default()
            .push_next(&mut features11)
            .push_next(&mut features12)
            .push_next(&mut features13);
        unsafe { instance.get_physical_device_features2(physical, &mut features) };
        // It changes the code, and most programs leave it off.
        features.features.robust_buffer_access = vk::FALSE;
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let info =
            vk::DeviceCreateInfo::default().queue_create_infos(&queues).push_next(&mut features);
        let device = unsafe { instance.create_device(physical, &info, None) }?;
        let memory = unsafe { instance.get_physical_device_memory_properties(physical) };
        let knows_source_lines = version >= vk::make_api_version(0, 25, 1, 0);
        Ok(Self { device, driver, knows_source_lines, memory })
    }

    /// Memory of its own for one buffer or image.
    pub(super) fn allocate(
        &self,
        needs: vk::MemoryRequirements,
        properties: vk::MemoryPropertyFlags,
    ) -> Result<vk::DeviceMemory, Refusal> {
        let mut types = self.memory.memory_types_as_slice().iter().zip(0..);
        let suitable = types.find(|(kind, index)| {
            needs.memory_type_bits >> index & 1 == 1 && kind.property_flags.contains(properties)
        });
        let mut flags =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index(suitable.ok_or(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?.1)
            .push_next(&mut flags);
        Ok(unsafe { self.device.allocate_memory(&info, None) }?)
    }
}

/// RADV's device, with the name and the number of its version.
fn find_radv(instance: &Instance) -> Result<(vk::PhysicalDevice, String, u32), Refusal> {
    // The loader may unload a driver that has no device, so this is read first.
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap_or_default();
    for physical in unsafe { instance.enumerate_physical_devices() }.unwrap_or_default() {
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
        unsafe { instance.get_physical_device_properties2(physical, &mut properties) };
        let vk::PhysicalDeviceProperties { api_version, driver_version, .. } =
            properties.properties;
        if api_version >= vk::API_VERSION_1_3 && driver.driver_id == vk::DriverId::MESA_RADV {
            let name = driver.driver_info_as_c_str().unwrap_or_default().to_string_lossy();
            return Ok((physical, name.into_owned(), driver_version));
        }
    }
    Err(if maps.contains("libvulkan_radeon") { Refusal::OldRadv } else { Refusal::NoRadv })
}
