//! Fills uniform, push-constant and storage blocks.

use std::collections::HashMap;

use ::spirv::{Decoration, StorageClass};
use quadwave_report::{Error, words};

use super::assignment::Assignment;
use super::binder::Binder;
use super::defaults;
use super::layout::{self, Leaf};
use crate::plan::Buffer;
use crate::spirv::interface::Variable;
use crate::spirv::types::{Member, Shape, Type};

/// One buffer to fill.
pub(super) struct Block<'a> {
    /// The variable through which the shader reaches it.
    variable: &'a Variable,
    kind: &'a Type,
    /// Each may stand before a member's name, or name the whole buffer. Messages use the first.
    names: Vec<String>,
    /// What stands before a member's name in messages.
    qualifier: String,
    pub is_storage: bool,
    /// The defaults are printed. An array of blocks prints only those of its first.
    is_printed: bool,
}

/// A buffer while its leaves are filled.
struct Filling<'a> {
    block: &'a Block<'a>,
    bytes: Vec<u8>,
    /// The user gave its bytes, so it gets no defaults.
    is_given: bool,
    assignments: Vec<Assignment<'a>>,
    /// For each path without its indices, how many of its scalars have got a default.
    defaulted: HashMap<String, u64>,
    /// The path, offset and type of each pointer.
    pointers: Vec<(String, usize, u32)>,
    runtime_length: u64,
}

impl<'a> Binder<'a> {
    /// A block has the names of its variable and type, `fallback`, and that of its only member.
    /// `index` is that of an element of an array of blocks.
    pub(super) fn block<'b>(
        &self,
        variable: &'b Variable,
        kind: &'b Type,
        index: Option<usize>,
        fallback: String,
    ) -> Block<'b> {
        let (id, members) = match kind {
            Type::Struct { id, members, .. } => (*id, &members[..]),
            _ => (0, &[][..]),
        };
        let annotations = &self.interface.annotations;
        let element = variable.name.as_ref().zip(index).map(|(name, at)| format!("{name}[{at}]"));
        let only_member = if let [only] = members { Some(only.name.clone()) } else { None };
        let names = [
            element,
            variable.name.clone(),
            annotations.name(id, None),
            Some(fallback.clone()),
            only_member,
        ];
        let qualifier =
            variable.name.clone().or(annotations.name(id, Some(0)).is_none().then_some(fallback));
        Block {
            variable,
            kind,
            names: names.into_iter().flatten().collect(),
            qualifier: qualifier.map(|name| name + ".").unwrap_or_default(),
            is_storage: variable.class == StorageClass::StorageBuffer
                || self.interface.decoration(id, Decoration::BufferBlock).is_some(),
            is_printed: variable.is_used && index.unwrap_or(0) == 0,
        }
    }

    /// Adds a block's buffer to the plan, with those that it points at. Returns its index.
    pub(super) fn add_block(&mut self, block: &Block) -> Result<usize, Error> {
        let Type::Struct { id, members, .. } = block.kind else {
            return Err(self.unsupported(format!("the type of `{}`", block.names[0])));
        };
        let mut filling = self.start(block, members)?;
        for (member, number) in members.iter().zip(0..) {
            let is_unread = [(block.variable.id, None), (*id, Some(number))].iter().any(|at| {
                self.interface.annotations.get(at.0, at.1, Decoration::NonReadable).is_some()
            });
            self.list_names(format!("{}{}", block.qualifier, member.name), &member.kind);
            if self.fill_member(&mut filling, member, is_unread)? {
                self.assumed.inputs.insert((block.variable.id, Some(number)));
            }
        }
        for assignment in &filling.assignments {
            self.uniforms.found.extend(assignment.finish()?);
        }
        let (index, names) = (self.plan.buffers.len(), block.names.clone());
        self.plan.buffers.push(Buffer { names, bytes: filling.bytes, ..Buffer::default() });
        for (path, offset, pointer) in filling.pointers {
            let target = self.pointee(block, &path, pointer)?;
            self.plan.buffers[index].pointers.push((offset, target));
        }
        Ok(index)
    }

    /// The values that may be meant for a block, in the order in which they apply.
    fn assignments(&self, block: &Block, members: &[Member]) -> Vec<Assignment<'a>> {
        let is_qualifier = |name: &&String| members.iter().all(|member| member.name != **name);
        let own = self.initialisers.iter().map(|(path, values)| (None, &path[..], &values[..]));
        let given = self.inputs.uniforms.iter().map(|given| {
            let within = |name: &String| match given.name.strip_prefix(name)? {
                "" => Some(""),
                rest => rest.strip_prefix('.'),
            };
            let path = block.names.iter().filter(is_qualifier).find_map(within);
            (Some(given), path.unwrap_or(&given.name), &given.value[..])
        });
        own.chain(given)
            .map(|(given, path, values)| Assignment { given, path, values, met: 0 })
            .collect()
    }

    /// Sizes a block's buffer. A runtime array is as long as what is given for it.
    fn start<'b>(&mut self, block: &'b Block<'b>, members: &[Member]) -> Result<Filling<'b>, Error>
    where
        'a: 'b,
    {
        let (assignments, name) = (self.assignments(block, members), &block.names[0]);
        self.buffers.known.push(name.clone());
        let given = self.buffers.find(&self.inputs.buffers, &block.names).map(|given| &given.value);
        let mut runtime_length = 1;
        if let Some(last) = members.last()
            && let Type::Array { element, length: None, stride } = &*last.kind
        {
            let room = given.map(|bytes| (bytes.len() as u64).saturating_sub(last.offset.into()));
            let listed = assignments
                .iter()
                .rfind(|at| at.path == last.name || at.path.is_empty() && members.len() == 1);
            let listed = listed.map(|at| (at.values.len() as u64).div_ceil(element.scalars()));
            let stated = room.map(|room| room / u64::from(*stride).max(1)).or(listed);
            runtime_length = stated.unwrap_or(self.defaults.array_length());
            if stated.is_none() && block.is_printed {
                let elements = words::count(runtime_length, "element");
                self.assumed
                    .statements
                    .push(format!("{}{} has {elements}", block.qualifier, last.name));
            }
        }
        // A damaged module may lay any number of scalars on one another.
        self.reserve(name, block.kind.scalars())?;
        let size = members.iter().map(|member| layout::end_of(member, runtime_length)).max();
        let size = size.unwrap_or(0).max(given.map_or(0, Vec::len) as u64).max(4);
        self.reserve(name, size)?;
        let mut bytes = given.cloned().unwrap_or_default();
        bytes.resize(size.next_multiple_of(4) as usize, 0);
        let (defaulted, pointers, is_given) = (HashMap::new(), Vec::new(), given.is_some());
        Ok(Filling { block, bytes, is_given, assignments, defaulted, pointers, runtime_length })
    }

    /// Returns whether any of it is guessed. A member that `is_unread` gets no default.
    fn fill_member(
        &mut self,
        filling: &mut Filling,
        member: &Member,
        is_unread: bool,
    ) -> Result<bool, Error> {
        let (needs_defaults, has_pointers) =
            (!filling.is_given && !is_unread, member.kind.has_pointers());
        let is_assigned = |at: &Assignment| at.path.is_empty() || at.path.starts_with(&member.name);
        let before = filling.defaulted.len();
        // Walking a large array for nothing would take long.
        if needs_defaults || has_pointers || filling.assignments.iter().any(is_assigned) {
            let length = filling.runtime_length;
            layout::visit(member, length, &mut |leaf| {
                self.fill_leaf(filling, &leaf, needs_defaults)
            })?;
        }
        Ok(filling.defaulted.len() > before || has_pointers)
    }

    /// Records the names within a member, for the message on a name that is wrong.
    fn list_names(&mut self, path: String, kind: &Type) {
        const ENOUGH: usize = 200;
        match kind {
            _ if self.uniforms.known.len() > ENOUGH || self.uniforms.known.contains(&path) => {}
            Type::Array { element, .. } if matches!(**element, Type::Struct { .. }) => {
                self.list_names(path + "[0]", element);
            }
            Type::Struct { members, .. } => {
                for member in members {
                    self.list_names(format!("{path}.{}", member.name), &member.kind);
                }
            }
            Type::Pointer(_) => {}
            _ => self.uniforms.known.push(path),
        }
    }

    fn fill_leaf(
        &mut self,
        filling: &mut Filling,
        leaf: &Leaf,
        needs_default: bool,
    ) -> Result<(), Error> {
        let shape = match *leaf.kind {
            Type::Numeric(shape) => shape,
            Type::Pointer(id) => {
                filling.pointers.push((leaf.path.into(), leaf.offset as usize, id));
                return Ok(());
            }
            _ => return Err(self.unsupported(format!("the type of `{}`", leaf.path))),
        };
        let mut values = None;
        for assignment in filling.assignments.iter_mut().filter(|at| leaf.is_within(at.path)) {
            values = assignment.take(shape)?.or(values);
        }
        let values =
            values.or_else(|| needs_default.then(|| self.default_for(filling, leaf, shape)));
        let size = shape.scalar.bytes as usize;
        for (offset, value) in layout::offsets(leaf.member, shape).zip(values.unwrap_or_default()) {
            let bytes = shape.scalar.encode(value).to_le_bytes();
            filling.bytes[(leaf.offset + offset) as usize..][..size]
                .copy_from_slice(&bytes[..size]);
        }
        Ok(())
    }

    fn default_for(&mut self, filling: &mut Filling, leaf: &Leaf, shape: Shape) -> Vec<f64> {
        let (block, is_array) = (filling.block, leaf.general_path != leaf.path);
        let is_data = block.is_storage && is_array && shape.columns == 1;
        let count = filling.defaulted.entry(leaf.general_path.into()).or_default();
        let first = std::mem::replace(count, *count + shape.count() as u64);
        let values = match is_data {
            true => (first..*count).map(|at| defaults::datum(shape.scalar.number, at)).collect(),
            false => self.defaults.uniform(leaf.path, shape),
        };
        if first == 0 && block.is_printed {
            let name = format!("{}{}", block.qualifier, leaf.general_path);
            let data = defaults::describe_data(shape.scalar.number);
            match (is_array, is_data) {
                (false, _) => self.assumed.uniform(name, values.clone()),
                (true, false) => {
                    self.assumed.statements.push(format!("{name} = {}", defaults::spell(&values)))
                }
                (true, true) => self.assumed.statements.push(format!("{name} = {data}")),
            }
        }
        values
    }

    /// The buffer for a buffer reference. Each plain member of the shader's own blocks gets its
    /// own. The rest share one for each type, or a linked list would have no end.
    fn pointee(&mut self, holder: &Block, path: &str, pointer: u32) -> Result<usize, Error> {
        let is_own = std::ptr::eq(holder.kind, &*holder.variable.kind) && !path.contains('[');
        if let Some(&shared) = self.pointees.get(&pointer).filter(|_| !is_own) {
            return Ok(shared);
        }
        self.pointees.entry(pointer).or_insert(self.plan.buffers.len());
        let pointee = self.interface.types.pointer(pointer).map_or(0, |(_, pointee)| pointee);
        let name = format!("{}{path}", holder.qualifier);
        self.add_block(&Block {
            variable: holder.variable,
            kind: &self.interface.types.get(pointee),
            qualifier: format!("{name}."),
            names: vec![name, path.into()],
            is_storage: true,
            is_printed: holder.is_printed,
        })
    }
}
